// Draws what `vision.minimap.pack_minimap` packed, at each "moment" event of its viewer.
const COLOURS = ["#56b4e9", "#f5a04a"];
const [NEVER_FOUND, HALLUCINATION, NIGHT] = ["#ff5c85", "#c9a2ff", "#0b0f16"];
const BITS = ["seat", "inSight", "isUnfinished", "wasSeen", "isEverSeen", "isDoubtful", "isHallucination"];
const FINGER_PIXELS = 16;
const POINTER_PIXELS = 5;

async function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// What the observer knows of a unit. Their own units, and all units without fog, are "plain".
function stateOf(unit, observer) {
  if (observer === null || unit.seat === observer) return "plain";
  if (unit.inSight) return "in sight";
  if (!unit.isBuilding) return "in the fog";
  if (unit.wasSeen) return "scouted earlier";
  return unit.isEverSeen ? "not found yet" : "never found";
}

async function setUp(minimap) {
  const map = JSON.parse(minimap.querySelector("script").textContent);
  const [canvas, named] = ["canvas", ".named"].map((selector) => minimap.querySelector(selector));
  const [left, bottom, width, height] = map.bounds;
  const pen = canvas.getContext("2d");
  let moment, marks, units, scale, origin;
  minimap.closest(".viewer").addEventListener("moment", ({ detail }) => {
    moment = detail;
    if (marks) draw();
  });

  const ground = new OffscreenCanvas(width, height);
  const pixels = new ImageData(width, height);
  (await inflate(map.ground)).forEach((shade, i) => pixels.data.set([shade * 0.5, shade * 0.58, shade * 0.66, 255], 4 * i));
  ground.getContext("2d").putImageData(pixels, 0, 0);
  marks = await inflate(map.marks);

  function unitsAt(step) {
    const count = marks.length / 4;
    return Array.from({ length: map.starts[step + 1] - map.starts[step] }, (_, offset) => {
      const [x, y, form, bits] = [0, 1, 2, 3].map((row) => marks[row * count + map.starts[step] + offset]);
      const [name, sight, radius, isBuilding, holdsTowers] = map.forms[form];
      const unit = { x: x + 0.5, y: y + 0.5, name, sight, radius, isBuilding, holdsTowers };
      BITS.forEach((flag, place) => (unit[flag] = (bits >> place) & 1));
      if (unit.isUnfinished) unit.sight = map.unfinishedSight;
      return unit;
    });
  }

  const toPixels = (x, y) => [origin[0] + (x - left) * scale, origin[1] + (bottom + height - y) * scale];

  function circle(x, y, radius) {
    const [across, down] = toPixels(x, y);
    pen.moveTo(across + radius * scale, down);
    pen.arc(across, down, radius * scale, 0, 2 * Math.PI);
  }

  function square(x, y, half) {
    pen.rect(...toPixels(x - half, y + half), 2 * half * scale, 2 * half * scale);
  }

  function drawGround(eyes) {
    const paint = () => pen.drawImage(ground, ...origin, width * scale, height * scale);
    pen.globalAlpha = 0.32;
    paint();
    pen.globalAlpha = 1;
    pen.save();
    pen.beginPath();
    for (const { x, y, sight } of eyes) circle(x, y, sight + 0.5);
    for (const [x, y] of map.towers.places) {
      const holds = (eye) => eye.holdsTowers && Math.hypot(eye.x - x, eye.y - y) < map.towers.reach;
      if (eyes.some(holds)) circle(x, y, map.towers.sight + 0.5);
    }
    pen.clip();
    paint();
    pen.restore();
    pen.beginPath();
    for (const [x, y] of map.resources) square(x, y, 0.5);
    pen.fillStyle = "#7fd6d077";
    pen.fill();
  }

  function drawUnit(unit) {
    const colour = unit.isHallucination ? HALLUCINATION : COLOURS[unit.seat];
    const state = stateOf(unit, moment.observer);
    const [fill, stroke] = {
      plain: [colour, NIGHT],
      "in sight": [colour, "#ffffff"],
      "in the fog": [null, `${colour}aa`],
      "scouted earlier": [`${colour}8c`, null],
      "not found yet": [null, colour],
      "never found": [`${NEVER_FOUND}22`, NEVER_FOUND],
    }[state];
    pen.beginPath();
    if (unit.isBuilding) square(unit.x, unit.y, unit.radius * 0.85);
    else circle(unit.x, unit.y, Math.max(unit.radius, unit.isHallucination ? 1.2 : 0.7));
    pen.setLineDash(state === "never found" ? [3, 1.5] : []);
    pen.lineWidth = state === "plain" ? 0.5 : unit.isBuilding ? 1.2 : 0.8;
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke });
    if (fill) pen.fill();
    if (stroke) pen.stroke();
    pen.setLineDash([]);
  }

  // Each label stands towards the middle of the map, clear of the base and of the other labels.
  function drawLabels() {
    const [rise, reach] = [19, 52];
    const taken = [];
    pen.font = "600 11.5px system-ui, sans-serif";
    pen.textBaseline = "middle";
    for (const { x, y, label, found_seconds } of new Map(moment.labels.map((each) => [each.label, each])).values()) {
      const [across, down] = toPixels(x + 0.5, y + 0.5);
      const length = pen.measureText(label).width + 12;
      const [isLeft, step] = [across < canvas.clientWidth / 2, down < canvas.clientHeight / 2 ? rise : -rise];
      let row = down + step;
      while (taken.some((other) => Math.abs(other - row) < rise)) row += step;
      taken.push(row);
      const edge = across + (isLeft ? reach : -reach);
      const colour = found_seconds === null ? NEVER_FOUND : COLOURS[1 - moment.observer];
      Object.assign(pen, { strokeStyle: colour, fillStyle: `${NIGHT}e6`, lineWidth: 1 });
      pen.beginPath();
      pen.moveTo(across, down);
      pen.lineTo(edge, row);
      pen.roundRect(isLeft ? edge : edge - length, row - 8.5, length, 17, 4);
      pen.fill();
      pen.stroke();
      pen.fillStyle = colour;
      pen.fillText(label, (isLeft ? edge : edge - length) + 6, row + 0.5);
    }
  }

  function draw() {
    const { clientWidth, clientHeight } = canvas;
    if (!moment || !clientWidth) return;
    Object.assign(canvas, { width: clientWidth * devicePixelRatio, height: clientHeight * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    scale = Math.min(clientWidth / width, clientHeight / height);
    origin = [(clientWidth - width * scale) / 2, (clientHeight - height * scale) / 2];
    named.hidden = true;
    minimap.style.setProperty("--hostile", COLOURS[1 - (moment.observer ?? 0)]);

    const step = Math.min(Math.round(moment.seconds / map.seconds), map.starts.length - 2);
    const watches = (seat) => moment.observer === null || seat === moment.observer;
    units = unitsAt(step);
    drawGround(units.filter((unit) => watches(unit.seat)));
    units = units.filter((unit) => unit.radius).sort((one, other) => other.isBuilding - one.isBuilding);
    units.forEach(drawUnit);
    pen.beginPath();
    for (const seat of [0, 1].filter(watches)) square(...map.cameras[seat][step], map.screen);
    Object.assign(pen, { strokeStyle: "#ffffff88", lineWidth: 1 });
    pen.stroke();
    pen.beginPath();
    for (const { x, y, size } of moment.fights) circle(x, y, 6 + 7 * size);
    Object.assign(pen, { strokeStyle: "#ffe08acc", lineWidth: 1.5 });
    pen.stroke();
    drawLabels();
  }

  function describe(unit) {
    const state = stateOf(unit, moment.observer);
    const name = `${unit.isHallucination ? "Hallucinated " : ""}${unit.name}${unit.isUnfinished ? ", unfinished" : ""}`;
    const isDoubtful = unit.isDoubtful && (unit.inSight || unit.isBuilding);
    return `${name}: ${state === "plain" ? moment.names[unit.seat] : (isDoubtful ? "probably " : "") + state}`;
  }

  function nameUnits({ offsetX, offsetY, pointerType }) {
    const gap = (unit) => {
      const [across, down] = toPixels(unit.x, unit.y);
      return Math.hypot(across - offsetX, down - offsetY) - unit.radius * scale;
    };
    const reach = pointerType === "touch" ? FINGER_PIXELS : POINTER_PIXELS;
    const near = (units ?? []).filter((unit) => gap(unit) < reach).sort((one, other) => gap(one) - gap(other));
    named.textContent = [...new Set(near.map(describe))].slice(0, 4).join("\n");
    named.hidden = !near.length;
    const [isLeft, isHigh] = [offsetX < canvas.clientWidth / 2, offsetY < canvas.clientHeight / 2];
    Object.assign(named.style, {
      left: isLeft ? `${offsetX + 14}px` : "auto",
      right: isLeft ? "auto" : `${canvas.clientWidth - offsetX + 14}px`,
      top: isHigh ? `${offsetY + 14}px` : "auto",
      bottom: isHigh ? "auto" : `${canvas.clientHeight - offsetY + 14}px`,
    });
  }

  canvas.addEventListener("pointerup", nameUnits);
  canvas.addEventListener("pointermove", (event) => event.pointerType !== "touch" && nameUnits(event));
  canvas.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && (named.hidden = true));
  new ResizeObserver(draw).observe(canvas);
}

document.querySelectorAll(".minimap").forEach(setUp);
