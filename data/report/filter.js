const FIRST_SHOWN = 20;
const filters = document.getElementById("filters");
const more = document.getElementById("more");
const questions = [...document.querySelectorAll(".question")].map((element) => ({
  element,
  text: [...element.querySelectorAll(".line, .place")]
    .map((part) => part.textContent.toLowerCase())
    .join("\n"),
}));
let limit = FIRST_SHOWN;

function matches({ element, text }) {
  const words = filters.querySelector("input").value.toLowerCase().split(/\s+/);
  const isChosen = ({ name, value }) => !value || element.dataset[name].split("\n").includes(value);
  return (
    words.every((word) => text.includes(word)) &&
    [...filters.querySelectorAll("select")].every(isChosen)
  );
}

function show() {
  const found = questions.filter(matches);
  const shown = new Set(found.slice(0, limit));
  for (const question of questions) question.element.hidden = !shown.has(question);
  filters.querySelector("output").textContent = `${found.length} of ${questions.length}`;
  more.hidden = found.length <= limit;
}

filters.addEventListener("input", show);
more.addEventListener("click", () => {
  limit = Infinity;
  show();
});
show();
