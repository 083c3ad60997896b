
// Charts: drawing them, listing their values, and saving them.

const MOST_LISTED_VALUES = 1000;
const NARROW_LABEL_CHARACTERS = 16;
const drawn = new WeakMap();

// Draws a plot once, and resolves to its element.
function draw(plot) {
  if (!drawn.has(plot)) {
    const figure = JSON.parse(plot.querySelector("script").textContent);
    // A swipe must scroll the page, so only a mouse may drag to zoom.
    if (matchMedia("(any-pointer: coarse)").matches) figure.layout.dragmode = false;
    if (matchMedia("(max-width: 640px)").matches) wrapRowNames(figure);
    const config = { responsive: true, displayModeBar: false, showTips: false };
    drawn.set(plot, Plotly.newPlot(plot, { ...figure, config }));
  }
  return drawn.get(plot);
}

// On a phone, long names down the side of a chart would leave no room for its numbers.
function wrapRowNames({ data, layout }) {
  const names = data.flatMap(({ y }) => (Array.isArray(y) ? y : [])).filter((name) => typeof name === "string");
  if (!names.length) return;
  const line = new RegExp(`\\S.{0,${NARROW_LABEL_CHARACTERS}}(?=\\s|$)|\\S+`, "g");
  const labelalias = Object.fromEntries(names.map((name) => [name, name.match(line)?.join("<br>") ?? name]));
  layout.yaxis = { ...layout.yaxis, labelalias, tickfont: { size: 10 } };
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) {
      if (isIntersecting && drawn.has(target)) Plotly.Plots.resize(target).catch(() => {});
      else if (isIntersecting) draw(target);
    }
  },
  { rootMargin: "300px" },
);
document.querySelectorAll(".plot").forEach((plot) => watcher.observe(plot));

// Undoes the escaping and the line breaks of a label in a figure.
function unmarked(label) {
  const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#123;": "{" };
  return String(label).replace(/<br>/g, " ").replace(/<[^>]*>/g, "").replace(/&(lt|gt|amp|#123);/g, (entity) => entities[entity]);
}

// A value as its axis or colour bar would write it.
function written(value, axis) {
  if (typeof value !== "number") return unmarked(value ?? "");
  if (Number.isNaN(value)) return "";
  if (/^\d+:\d\d$/.test(axis?.ticktext?.[0])) {
    const seconds = Math.round(value);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
  if (axis?.tickformat?.endsWith("%")) return `${(100 * value).toFixed(1)}%`;
  return axis?.ticktext?.[axis.tickvals.indexOf(value)] ?? value.toLocaleString("en", { maximumFractionDigits: 3 });
}

// One record for each point of a trace: a map from a column's name to its value and axis.
function pointsOf(trace, layout) {
  if (trace.type === "sankey") {
    const { link, node } = trace;
    return Array.from(link.value, (value, at) => ({ From: [node.label[link.source[at]]], To: [node.label[link.target[at]]], Value: [value] }));
  }
  const axisOf = (letter) => layout[`${letter}axis${trace[`${letter}axis`]?.slice(1) ?? ""}`];
  const column = (letter, fallback) => (at) => {
    const axis = axisOf(letter);
    if (!trace[letter]?.length || axis?.visible === false) return {};
    const title = axis?.title?.text?.startsWith("Click to enter") ? "" : axis?.title?.text;
    return { [unmarked(title || fallback)]: [trace[letter][at], axis] };
  };
  const [x, y] = [column("x", "Across"), column("y", "Down the side")];
  const note = (text) => (text && typeof text === "string" ? { Note: [text] } : {});
  if (trace.type === "heatmap") {
    return Array.from(trace.z).flatMap((row, down) =>
      Array.from(row, (value, across) => ({ ...y(down), ...x(across), Value: [value, trace.colorbar], ...note(trace.text?.[down]?.[across]) })),
    );
  }
  const series = /^trace \d+$/.test(trace.name) ? {} : { Series: [trace.name] };
  if (trace.type === "box" && trace.median) {
    const [place, axis] = trace.orientation === "h" ? [y, axisOf("x")] : [x, axisOf("y")];
    return Array.from(trace.median, (median, at) => ({ ...series, ...place(at), "Lower quartile": [trace.q1[at], axis], Median: [median, axis], "Upper quartile": [trace.q3[at], axis] }));
  }
  const notes = [trace.hovertext, trace.text].find(Array.isArray);
  return Array.from(trace.x ?? trace.y ?? [], (_, at) => ({ ...series, ...x(at), ...y(at), ...note(notes?.[at]) }));
}

async function valuesTable(figure, most = Infinity) {
  // Only the drawn plot has the figure's packed arrays as numbers.
  const { _fullData: traces, _fullLayout: layout } = await draw(figure.querySelector(".plot"));
  const points = traces.flatMap((trace) => pointsOf(trace, layout));
  const columns = [...new Set(points.flatMap(Object.keys))];
  const table = document.createElement("table");
  const headings = table.createTHead().insertRow();
  for (const textContent of columns) headings.append(Object.assign(document.createElement("th"), { textContent }));
  const body = table.createTBody();
  for (const point of points.slice(0, most)) {
    const row = body.appendChild(document.createElement("tr"));
    for (const name of columns) {
      const [value, axis] = point[name] ?? [];
      const cell = Object.assign(row.insertCell(), { textContent: written(value, axis) });
      if (Number.isFinite(value)) cell.dataset.value = value;
    }
  }
  if (points.length > most) table.createCaption().textContent = `The first ${most} values. The CSV has them all.`;
  return table;
}

async function toggleValues(figure, button) {
  const values = figure.querySelector(".values");
  if (!values.firstChild) values.replaceChildren(await valuesTable(figure, MOST_LISTED_VALUES));
  values.hidden = !values.hidden;
  button.setAttribute("aria-expanded", !values.hidden);
  if (!values.hidden) values.focus();
}

async function saveSvg(figure) {
  const TITLE_PIXELS = 44;
  const plot = await draw(figure.querySelector(".plot"));
  const { data, layout } = JSON.parse(plot.querySelector("script").textContent);
  const text = titleOf(figure).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const title = { text, x: 0.01, y: 0.98, yanchor: "top", font: { size: 15, color: "#1a2029" } };
  const margin = { ...layout.margin, t: plot._fullLayout._size.t + TITLE_PIXELS };
  const size = { width: Math.max(plot.clientWidth, 900), height: plot.clientHeight + TITLE_PIXELS };
  const titled = { data, layout: { ...layout, title, margin, paper_bgcolor: "#fff" } };
  await Plotly.downloadImage(titled, { format: "svg", filename: fileNameOf(figure), ...size });
}

document.addEventListener("click", async ({ target }) => {
  const figure = target.closest("figure");
  if (!figure?.querySelector(".plot")) return;
  if (target.matches("[data-values]")) toggleValues(figure, target);
  if (target.matches("[data-save=svg]")) saveSvg(figure);
  if (target.matches("[data-save=csv]")) saveCsv(figure, await valuesTable(figure));
});
