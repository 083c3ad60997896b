
// The strip under the menu: the progress of reading, and games that arrived since the page opened.
{
  const POLL_MILLISECONDS = 700;
  const strip = document.querySelector(".status");
  const atOpening = JSON.parse(strip.dataset.status);
  const element = (name, properties) => Object.assign(document.createElement(name), properties);
  const words = (textContent) => element("span", { textContent });
  let shown;

  function parts({ task, done, total, problem, games, newest, stopped }) {
    if (stopped) return [words("Fogline has stopped. Run “fogline serve” to start it again.")];
    const said = problem ? [words(problem)] : [];
    if (task && total > 1) said.push(words(`${task}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`), element("progress", { max: total, value: done }));
    else if (task) said.push(words(`${task}…`));
    if (newest && newest.address !== atOpening.newest?.address) {
      said.push(words(`New game: ${newest.words}.`), element("a", { href: newest.address, textContent: "Review it" }));
    }
    if (games !== atOpening.games) said.push(element("a", { href: "", textContent: "Update this page" }));
    return said;
  }

  function show(status) {
    if (atOpening.games === 0 && status.games) return location.reload();
    if (shown === (shown = JSON.stringify(status))) return;
    strip.replaceChildren(...parts(status));
    strip.hidden = !strip.firstChild;
  }

  async function poll() {
    if (!document.hidden) show(await fetch(strip.dataset.address).then((answer) => answer.json()).catch(() => ({ stopped: true })));
    setTimeout(poll, POLL_MILLISECONDS);
  }

  show(atOpening);
  setTimeout(poll, POLL_MILLISECONDS);
}

// A form's empty fields stay out of the address, and a choice from a list applies at once.
for (const form of document.querySelectorAll("form.filters")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [key, value] of [...formData]) if (!value) formData.delete(key);
  });
  form.addEventListener("change", ({ target }) => target.matches("select") && form.requestSubmit());
  // After Back, the browser would show the choice that led away from this page.
  addEventListener("pageshow", () => form.reset());
}

// Opening a page stores nothing in the workspace, so the browser remembers who its user is.
if (location.pathname === "/") {
  const isShown = document.querySelector(".topbar [aria-current]");
  if (address.get("me")) isShown ? localStorage.setItem("me", address.get("me")) : localStorage.removeItem("me");
  else if (localStorage.getItem("me") && address.get("choose") === null) {
    address.set("me", localStorage.getItem("me"));
    location.reload();
  }
}

function showCard(name) {
  const cards = [...document.querySelectorAll("[data-strategy]")];
  const wanted = cards.find((card) => card.dataset.strategy === name);
  cards.forEach((card) => card.classList.toggle("wanted", card === wanted));
  if (wanted) reveal(wanted);
}

showCard(address.get("strategy"));
if (document.querySelector(".wanted")) address.set("strategy", null);

// A card on this page is shown in place, which keeps the era.
document.addEventListener("click", (event) => {
  const link = event.target.closest(".side-index a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState(null, "", location.href);
  showCard(new URL(link.href).searchParams.get("strategy"));
});
