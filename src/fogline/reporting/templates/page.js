const drawn = new WeakMap();

// Draws a plot once, and resolves to its element.
function draw(plot) {
  if (!drawn.has(plot)) {
    const figure = JSON.parse(plot.querySelector("script").textContent);
    const config = { responsive: true, displayModeBar: false };
    drawn.set(plot, Plotly.newPlot(plot, { ...figure, config }));
  }
  return drawn.get(plot);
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

function selectTab(tabs, label) {
  const buttons = [...tabs.firstElementChild.children];
  if (!buttons.some((button) => button.textContent === label)) return;
  buttons.forEach((button, place) => {
    button.setAttribute("aria-selected", button.textContent === label);
    tabs.children[place + 1].hidden = button.textContent !== label;
  });
}

function switchTabs(button) {
  const own = button.closest(".tabs");
  const before = button.getBoundingClientRect().top;
  for (const tabs of document.querySelectorAll(".tabs")) {
    if (tabs === own || (own.dataset.group && tabs.dataset.group === own.dataset.group)) {
      selectTab(tabs, button.textContent);
    }
  }
  // Panels further up may have changed height.
  scrollBy(0, button.getBoundingClientRect().top - before);
}

function csvCell(cell) {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const text = cell.textContent.replace(/^[=+\-@\t\r]/, "'$&");
  return cell.dataset.value ?? `"${text.replaceAll('"', '""')}"`;
}

async function save(button) {
  const figure = button.closest("figure");
  const filename = figure.querySelector("h4").textContent.replace(/[^\p{L}\p{N}]+/gu, "-");
  if (button.dataset.save === "svg") {
    const plot = await draw(figure.querySelector(".plot"));
    const size = { width: plot.clientWidth, height: plot.clientHeight };
    return Plotly.downloadImage(plot, { format: "svg", filename, ...size });
  }
  const lines = [...figure.querySelectorAll("tr")].map((row) => [...row.cells].map(csvCell));
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("\n")], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${filename}.csv` }).click();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[role=tab]")) switchTabs(target);
  if (target.matches("[data-save]")) save(target);
});

// Picks out one player's dots in the map that follows the search box.
async function findPlayer(input) {
  const plot = await draw(input.parentElement.nextElementSibling.querySelector(".plot"));
  const query = input.value.trim().toLowerCase().replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const isTheirs = (text) => text.split("<br>")[0].toLowerCase().includes(query);
  const found = plot.data.map(({ text }) => text.flatMap((own, place) => (isTheirs(own) ? place : [])));
  await Plotly.restyle(plot, { selectedpoints: found.map((places) => (query ? places : null)) });
  input.nextElementSibling.value = query ? `${found.flat().length} builds` : "";
}

document.addEventListener("input", ({ target }) => {
  if (target.matches(".search input")) findPlayer(target);
});
