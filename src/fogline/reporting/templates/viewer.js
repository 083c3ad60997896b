// Keeps a viewer's moment and view, and tells the minimap of them with a "moment" event.
const NO_FOG = 2;
const PLAYED_SPEED = 12; // Times the game's own.
const CHAPTERS = { starts: "Start", openings: "Opening", armies: "Army" };

const clock = (seconds) => `${Math.floor(Math.round(seconds) / 60)}:${String(Math.round(seconds) % 60).padStart(2, "0")}`;
const percent = (chance) => `${Math.min(99, Math.max(1, Math.round(100 * chance)))}%`;

// Strings among the children stay text.
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter(Boolean));
  return element;
}

function standing(game, seconds) {
  const step = Math.min(Math.floor(seconds / game.chanceStep), game.players[0].chances.length - 1);
  const chance = Math.round(100 * game.players[0].chances[step]) / 100;
  const chances = [chance, 1 - chance];
  const [first, second] = chances.map((chance, seat) => make("b", `seat${seat}`, percent(chance)));
  const split = make("div", "split", make("i", ""));
  split.firstChild.style.width = percent(chances[0]);
  const parts = [make("div", "versus odds", first, make("span", "", "Chance of winning"), second), split];

  const samples = game.players.map(({ economy }) => economy.seconds.findLastIndex((at) => at <= seconds + 1));
  if (samples.includes(-1)) return parts;
  const figures = {
    Workers: (own) => own("workers"),
    Supply: (own) => `${Math.ceil(own("supply_used"))}/${own("supply_cap")}`,
    "Army value": (own) => own("army_value"),
    Unspent: (own) => own("bank"),
  };
  const cells = Object.entries(figures).flatMap(([label, figure]) => {
    const [left, right] = game.players.map(({ economy }, seat) => figure((column) => economy[column][samples[seat]]));
    return [left, label, right].map((value) => make("span", "", value.toLocaleString("en")));
  });
  return [...parts, make("div", "versus", ...cells)];
}

function armies(game, seconds) {
  const passed = (times) => times.filter((at) => at <= seconds).length;
  const [left, right] = game.players.map(({ units }, seat) => {
    const alive = units.map((unit) => ({ ...unit, count: passed(unit.starts) - passed(unit.ends) })).filter(({ count }) => count);
    alive.sort((one, other) => other.count * other.value - one.count * one.value);
    return make("div", `chips seat${seat}`, ...alive.map(({ label, plural, count }) => make("span", "", make("b", "", String(count)), ` ${count > 1 ? plural : label}`)));
  });
  return make("div", "armies", left, right);
}

function fightNote(game, fight) {
  const [attacker, defender] = [fight.attacker, fight.defender].map((seat) => game.players[seat].name);
  const title = `${fight.kind[0].toUpperCase()}${fight.kind.slice(1)} ${fight.where}. `;
  const losses = `${attacker} lost ${fight.attacker_losses}; ${defender} lost ${fight.defender_losses}.`;
  return make("p", "fighting", make("b", "", title), losses);
}

function inference(game, player, seconds) {
  const now = ({ seconds: at }) => at <= seconds && seconds < at + game.inferenceStep;
  const cells = player.calls.filter(now).flatMap((call) => [
    make("span", "", CHAPTERS[call.method]),
    make("span", "", make("b", "", call.strategy), call.verdict === "wrong" && make("small", "bad", " wrong")),
    make("span", "number", percent(call.probability)),
  ]);
  const likely = player.likely.filter(now).map((each) => `${each.label} ${percent(each.probability)}`);
  if (likely.length) cells.push(make("span", "", "In 90 s"), make("span", "", likely.join(", ")), make("span", ""));
  const warnings = player.warnings
    .filter(now)
    .map(({ headline, text }) => make("p", "alert", make("b", "", headline), text.slice(headline.length)));
  return [
    make("h4", "", `What ${player.name} could tell`),
    cells.length ? make("div", "told", ...cells) : make("p", "quiet", "Nothing yet that is sure enough to name."),
    ...warnings,
  ];
}

function knownBuildings(player, seconds) {
  const counts = { found: new Map(), unfound: new Map(), never: new Map() };
  for (const building of player.buildings) {
    if (building.begun_seconds > seconds || (building.end_seconds ?? Infinity) <= seconds) continue;
    const state = building.found_seconds === null ? "never" : building.found_seconds <= seconds ? "found" : "unfound";
    const label = building.label + (state === "found" && building.probable ? " (probably)" : "");
    counts[state].set(label, (counts[state].get(label) ?? 0) + 1);
  }
  const chips = (state) => [...counts[state]].map(([label, count]) => make("span", state, count > 1 ? `${label} ×${count}` : label));
  const groups = {
    [`Still hidden from ${player.name}`]: [...chips("never"), ...chips("unfound")],
    "Bases, production and tech that were found": chips("found"),
  };
  return Object.entries(groups).flatMap(([title, own]) => (own.length ? [make("h4", "", title), make("div", "chips", ...own)] : []));
}

function setUp(viewer) {
  const part = (selector) => viewer.querySelector(selector);
  const game = JSON.parse(part(":scope > script").textContent);
  const [slider, lanes, play] = ["input", ".lanes", "[data-play]"].map(part);
  const isAddressed = "addressed" in viewer.dataset;
  // Without fog, the timeline and the panel stay with the `observer` who was chosen last.
  let [seconds, view, observer, playing] = [0, 0, 0, null];

  function show(wantedSeconds, wantedView = view) {
    seconds = Math.min(Math.max(wantedSeconds, 0), game.seconds);
    view = wantedView;
    if (view !== NO_FOG) observer = view;
    const player = game.players[observer];
    const fights = game.fights.filter((fight) => fight.start_seconds - 2 <= seconds && seconds <= fight.end_seconds + 3);
    slider.value = seconds;
    slider.setAttribute("aria-valuetext", clock(seconds));
    part("output").value = clock(seconds);
    part(".cursor").style.left = `${(100 * seconds) / game.seconds}%`;
    for (const button of viewer.querySelectorAll("[data-view]")) button.setAttribute("aria-pressed", Number(button.dataset.view) === view);
    for (const lane of viewer.querySelectorAll("[data-of]")) lane.hidden = Number(lane.dataset.of) !== observer;
    part(".standing").replaceChildren(...standing(game, seconds), armies(game, seconds), ...fights.map((fight) => fightNote(game, fight)));
    const isInferred = isAddressed && game.hasVision && seconds < game.lastInference;
    part(".knowledge").replaceChildren(...(isInferred ? inference(game, player, seconds) : []), ...knownBuildings(player, seconds));
    const isHidden = (building) => building.begun_seconds <= seconds && seconds < Math.min(building.found_seconds ?? Infinity, building.end_seconds ?? Infinity);
    const labels = view === NO_FOG ? [] : player.buildings.filter((building) => building.telling && isHidden(building));
    const names = game.players.map(({ name }) => name);
    viewer.dispatchEvent(new CustomEvent("moment", { detail: { seconds, observer: view === NO_FOG ? null : view, fights, labels, names } }));
  }

  // Browsers limit how often the address may change, so it is written when a move ends.
  function remember() {
    if (!isAddressed) return;
    address.set("at", String(Math.round(seconds)));
    address.set("view", String(view));
  }

  function showAddress(get, otherwise) {
    const at = Number.parseFloat(get("at"));
    const views = [...viewer.querySelectorAll("[data-view]")].map((button) => button.dataset.view);
    show(Number.isFinite(at) ? at : otherwise.at, views.includes(get("view")) ? Number(get("view")) : otherwise.view);
  }

  function setPlaying(isPlaying) {
    cancelAnimationFrame(playing);
    playing = null;
    play.textContent = isPlaying ? "Pause" : "Play";
    if (!isPlaying) return;
    let last = null;
    playing = requestAnimationFrame(function advance(now) {
      show(seconds + (PLAYED_SPEED * (now - (last ?? now))) / 1000);
      last = now;
      if (seconds < game.seconds) playing = requestAnimationFrame(advance);
      else setPlaying(false);
    });
  }

  function seek({ clientX }) {
    const { left, width } = lanes.getBoundingClientRect();
    show(((clientX - left) / width) * game.seconds);
  }

  play.addEventListener("click", () => {
    if (seconds >= game.seconds) show(0);
    setPlaying(playing === null);
    remember();
  });
  part(".views").addEventListener("click", ({ target }) => {
    if (!target.dataset.view) return;
    show(seconds, Number(target.dataset.view));
    remember();
  });
  slider.addEventListener("input", () => show(Number(slider.value)));
  slider.addEventListener("keyup", remember);
  lanes.addEventListener("pointerdown", (event) => {
    lanes.setPointerCapture(event.pointerId);
    // A finger may only be scrolling the page, which shows once it moves or lifts.
    if (event.pointerType !== "touch") seek(event);
  });
  lanes.addEventListener("pointermove", (event) => {
    const isScrolling = event.pointerType === "touch" && Math.abs(event.movementY) > Math.abs(event.movementX);
    if (lanes.hasPointerCapture(event.pointerId) && !isScrolling) seek(event);
  });
  lanes.addEventListener("pointerup", (event) => {
    seek(event);
    slider.focus({ preventScroll: true, focusVisible: false });
    remember();
  });

  if (!isAddressed) return show(game.at, game.view);
  address.follow(() => showAddress(address.get, game));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#at=']");
    if (!link) return;
    event.preventDefault();
    const wanted = new URLSearchParams(link.hash.slice(1));
    setPlaying(false);
    showAddress((key) => wanted.get(key), { at: seconds, view });
    remember();
    viewer.scrollIntoView({ block: "start", behavior: "smooth" });
  });
}

document.querySelectorAll(".viewer").forEach(setUp);
