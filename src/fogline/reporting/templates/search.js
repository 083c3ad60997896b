// Picks out one player's dots in the map that follows the search box.
async function findPlayer(input) {
  const plot = await draw(input.parentElement.nextElementSibling.querySelector(".plot"));
  const query = input.value.trim().toLowerCase();
  const isTheirs = (text) => unmarked(text.split("<br>")[0]).toLowerCase().includes(query);
  const found = plot.data.map(({ text }) => text.flatMap((own, place) => (isTheirs(own) ? place : [])));
  await Plotly.restyle(plot, { selectedpoints: found.map((places) => (query ? places : null)) });
  const count = found.flat().length;
  input.nextElementSibling.value = query ? `${count} ${count === 1 ? "build" : "builds"}` : "";
}

// Each match-up has a box of its own, which catches up with the address when it comes into view.
const boxes = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target: input } of entries) {
    const wanted = address.get("player") ?? "";
    if (!isIntersecting || input.value === wanted) continue;
    input.value = wanted;
    findPlayer(input);
  }
});

for (const input of document.querySelectorAll(".search input")) {
  boxes.observe(input);
  input.addEventListener("input", () => {
    address.set("player", input.value);
    findPlayer(input);
  });
}
