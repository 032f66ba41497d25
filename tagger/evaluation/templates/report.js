const PAGE = 12;
const [search, right, wrong, matches, more] =
  ["search", "right", "wrong", "matches", "more"].map((id) => document.getElementById(id));
const sentences = [...document.querySelectorAll("article")];
let limit = PAGE;

// A row's cells are its word, the gold answer, and then each tagger's.
function judged(row, menu) {
  return menu.value === "" || row.cells[2 + Number(menu.value)].className === menu.id;
}

function fits(sentence, query) {
  const holds = (element) => element.textContent.toLowerCase().includes(query);
  const inText = holds(sentence.firstElementChild);
  return [...sentence.querySelectorAll("tbody tr")].some(
    (row) => judged(row, right) && judged(row, wrong) && (inText || [...row.cells].some(holds)),
  );
}

function show(howMany) {
  limit = howMany;
  const query = search.value.trim().toLowerCase();
  let count = 0;
  for (const sentence of sentences) sentence.hidden = !fits(sentence, query) || ++count > limit;
  matches.value = `${count} sentence${count === 1 ? "" : "s"}`;
  more.hidden = count <= limit;
}

for (const control of [search, right, wrong]) control.addEventListener("input", () => show(PAGE));
more.addEventListener("click", () => show(limit * 3));
document.querySelector(".tabs").addEventListener("change", (event) => {
  document.querySelectorAll(".confused").forEach((panel, index) => {
    panel.hidden = index !== Number(event.target.value);
  });
});
show(PAGE);
