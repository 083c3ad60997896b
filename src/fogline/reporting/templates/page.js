// The page's state lives in its address, so that Reload, Back and a copied link keep it.
const address = {
  get: (key) => new URLSearchParams(location.search).get(key),

  // With `step`, Back undoes the change. An empty value removes the key.
  set(key, value, { step = false } = {}) {
    const url = new URL(location);
    if (value === null || value === "") url.searchParams.delete(key);
    else url.searchParams.set(key, value);
    if (url.href !== location.href) history[step ? "pushState" : "replaceState"](null, "", url);
  },

  // Calls `restore` now, and after Back or Forward.
  follow(restore) {
    restore();
    addEventListener("popstate", restore);
  },
};

// Tabs

const allTabs = [...document.querySelectorAll(".tabs")];
const tabKey = (tabs) => tabs.dataset.group || `tab${allTabs.indexOf(tabs) + 1}`;
const tabButtons = (tabs) => [...tabs.firstElementChild.children];

function showTabs() {
  for (const tabs of allTabs) {
    const buttons = tabButtons(tabs);
    const label = address.get(tabKey(tabs));
    const chosen = Math.max(0, buttons.findIndex((button) => button.textContent === label));
    buttons.forEach((button, place) => {
      button.setAttribute("aria-selected", place === chosen);
      button.tabIndex = place === chosen ? 0 : -1;
      tabs.children[place + 1].hidden = place !== chosen;
    });
  }
}

function chooseTab(button) {
  const before = button.getBoundingClientRect().top;
  address.set(tabKey(button.closest(".tabs")), button.textContent, { step: true });
  showTabs();
  // Panels further up may have changed height.
  scrollBy(0, button.getBoundingClientRect().top - before);
}

// Opens the tabs and folds that hide an element, and scrolls to it.
function reveal(element) {
  for (let outer = element; outer; outer = outer.parentElement) {
    if (outer.matches("details")) outer.open = true;
    if (outer.matches("[role=tabpanel][hidden]")) address.set(tabKey(outer.parentElement), outer.getAttribute("aria-label"));
  }
  showTabs();
  element.scrollIntoView();
}

address.follow(showTabs);

// Tables

const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
const unsortedRows = new WeakMap();

function compareCells(one, other) {
  if (one.matches(".number")) return one.dataset.value - other.dataset.value;
  return collator.compare(one.dataset.value ?? one.textContent, other.dataset.value ?? other.textContent);
}

// The address holds the column's name, with a minus in front if it descends.
function sortTable(table) {
  const wanted = address.get(table.dataset.key);
  if (!wanted && !unsortedRows.has(table)) return;
  if (!unsortedRows.has(table)) unsortedRows.set(table, [...table.tBodies[0].rows]);
  const rows = [...unsortedRows.get(table)];
  for (const heading of table.tHead.rows[0].cells) {
    const sign = { [heading.textContent]: 1, [`-${heading.textContent}`]: -1 }[wanted];
    heading.setAttribute("aria-sort", { 1: "ascending", "-1": "descending" }[sign] ?? "none");
    if (!sign) continue;
    rows.sort((...pair) => {
      const [one, other] = pair.map((row) => row.cells[heading.cellIndex]);
      return !one.textContent - !other.textContent || sign * compareCells(one, other);
    });
  }
  table.tBodies[0].append(...rows);
}

function chooseSort(heading) {
  const table = heading.closest("table");
  const now = heading.getAttribute("aria-sort") ?? "none";
  const descends = now === "none" ? heading.matches(".number") : now === "ascending";
  address.set(table.dataset.key, (descends ? "-" : "") + heading.textContent);
  sortTable(table);
}

address.follow(() => document.querySelectorAll("table[data-key]").forEach(sortTable));

// Downloads

const titleOf = (figure) => figure.querySelector("h4").textContent;
const fileNameOf = (figure) => titleOf(figure).replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");

function csvCell(cell) {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const text = cell.textContent.replace(/^[=+\-@\t\r]/, "'$&");
  return cell.dataset.value ?? `"${text.replaceAll('"', '""')}"`;
}

function saveCsv(figure, table) {
  const lines = [...table.rows].map((row) => [...row.cells].map(csvCell));
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("\n")], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${fileNameOf(figure)}.csv` }).click();
}

document.addEventListener("click", ({ target }) => {
  const figure = target.closest("figure");
  if (target.matches("[role=tab]")) chooseTab(target);
  if (target.matches("[data-sort]")) chooseSort(target.parentElement);
  if (target.matches("[data-save=csv]") && !figure.querySelector(".plot")) saveCsv(figure, figure.querySelector("table"));
});

document.addEventListener("keydown", ({ target, key }) => {
  const neighbour = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
  if (!neighbour || !target.matches("[role=tab]")) return;
  neighbour.focus();
  chooseTab(neighbour);
});
