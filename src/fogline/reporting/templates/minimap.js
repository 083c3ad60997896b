(async (figure) => {
  const { map, colours } = JSON.parse(figure.querySelector("[type='application/json']").textContent);
  const [canvas, slider, view, play, time] = ["canvas", "input", "select", "button", "output"].map(
    (name) => figure.querySelector(name),
  );
  const [left, bottom, width, height] = map.bounds;
  const SCALE = 8;
  const STEP_MS = 80;

  async function inflate(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  }
  const [marks, shades] = await Promise.all([map.marks, map.ground].map(inflate));

  const ground = new OffscreenCanvas(width, height);
  const pixels = new ImageData(width, height);
  shades.forEach((shade, i) => pixels.data.set([shade * 1.2, shade * 1.28, shade * 1.24, 255], 4 * i));
  ground.getContext("2d").putImageData(pixels, 0, 0);
  Object.assign(canvas, { width: width * SCALE, height: height * SCALE });
  const pen = canvas.getContext("2d");

  function unitsAt(step) {
    const count = marks.length / 4;
    return Array.from({ length: map.starts[step + 1] - map.starts[step] }, (_, offset) => {
      const [x, y, form, bits] = [0, 1, 2, 3].map((row) => marks[row * count + map.starts[step] + offset]);
      const [name, sight, radius, isBuilding, holdsTowers] = map.forms[form];
      return {
        ...{ x: x + 0.5, y: y + 0.5, side: bits & 1, isSeen: bits & 2, name, radius, isBuilding, holdsTowers },
        sight: bits & 4 ? map.unfinishedSight : sight,
      };
    });
  }

  function circle(x, y, radius) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }

  function drawGround() {
    pen.save();
    pen.resetTransform();
    pen.drawImage(ground, 0, 0, canvas.width, canvas.height);
    pen.restore();
  }

  function drawSight(eyes) {
    drawGround();
    pen.fillStyle = "rgba(10, 14, 22, 0.72)";
    pen.fillRect(left, bottom, width, height);
    pen.save();
    pen.beginPath();
    for (const { x, y, sight } of eyes) circle(x, y, sight + 0.5);
    for (const [x, y] of map.towers.places) {
      const holds = (eye) => eye.holdsTowers && Math.hypot(eye.x - x, eye.y - y) < map.towers.reach;
      if (eyes.some(holds)) circle(x, y, map.towers.sight + 0.5);
    }
    pen.clip();
    drawGround();
    pen.restore();
  }

  function draw() {
    const [step, observer] = [Number(slider.value), Number(view.value)];
    const units = unitsAt(step);
    const watches = (side) => observer < 0 || side === observer;
    pen.setTransform(SCALE, 0, 0, -SCALE, -left * SCALE, (bottom + height) * SCALE);
    drawSight(units.filter((unit) => watches(unit.side)));
    pen.fillStyle = "#8fe3e0aa";
    for (const [x, y] of map.resources) pen.fillRect(x - 0.5, y - 0.5, 1, 1);
    pen.lineWidth = 0.22;
    for (const { x, y, side, isSeen, radius, isBuilding } of units) {
      if (!radius) continue;
      pen.beginPath();
      if (isBuilding) pen.rect(x - radius * 0.85, y - radius * 0.85, radius * 1.7, radius * 1.7);
      else circle(x, y, Math.max(radius, 0.65));
      const isSolid = isSeen || watches(side);
      pen.fillStyle = colours[side];
      pen.strokeStyle = isSolid ? "#ffffffcc" : colours[side];
      if (isSolid) pen.fill();
      pen.stroke();
    }
    pen.strokeStyle = "#ffffff";
    for (const [x, y] of [0, 1].filter(watches).map((side) => map.cameras[side][step])) {
      pen.strokeRect(x - map.screen, y - map.screen, 2 * map.screen, 2 * map.screen);
    }
    const seconds = Math.round(step * map.seconds);
    time.value = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }

  let timer = null;
  function setPlaying(isPlaying) {
    clearInterval(timer);
    timer = isPlaying ? setInterval(advance, STEP_MS) : null;
    play.textContent = isPlaying ? "Pause" : "Play";
  }
  function advance() {
    slider.stepUp();
    draw();
    if (slider.value === slider.max) setPlaying(false);
  }

  play.addEventListener("click", () => {
    if (slider.value === slider.max) slider.value = 0;
    setPlaying(timer === null);
  });
  figure.addEventListener("input", draw);
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const zoom = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
    const x = left + width / 2 + (offsetX - canvas.clientWidth / 2) / zoom;
    const y = bottom + height / 2 - (offsetY - canvas.clientHeight / 2) / zoom;
    const under = (unit) => Math.hypot(unit.x - x, unit.y - y) < unit.radius + 1;
    canvas.title = [...new Set(unitsAt(Number(slider.value)).filter(under).map((unit) => unit.name))].join(", ");
  });
  draw();
})(document.currentScript.parentElement);
