// The list of questions. All that it shows follows from the address: #verdict=partial&q=cart&open=…
"use strict";

const PAGE_ROWS = 40;
const PRINTED_ROWS = 1000;
const SHOWN_IDS = 8;
const MARK_WORDS = { right: "Marked right", wrong: "Marked wrong", refuse: "Marked to refuse" };

const $ = (selector, within = document) => within.querySelector(selector);
const copyOf = (id) => document.getElementById(id)?.content.cloneNode(true);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const number = new Intl.NumberFormat("en").format;
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFC").toLowerCase().replaceAll("ё", "е");
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

const data = JSON.parse($("#data").textContent);
const facets = new Map(data.facets.map((facet) => [facet.name, facet]));
for (const facet of data.facets) {
  facet.values = new Map(facet.values.map(([value, label, count]) => [value, { label, count }]));
}
const labelOf = (name, value) => facets.get(name).values.get(value)?.label ?? value;
const labelsOf = (question, name) => (question.tags[name] ?? []).map((v) => labelOf(name, v));

// The address

function readView(hash = location.hash) {
  const given = new URLSearchParams(hash.slice(1));
  const filters = [...given].filter(([name, value]) => facets.has(name) && value);
  return { filters: Object.fromEntries(filters), q: given.get("q") ?? "", open: given.get("open") };
}

function addressOf({ filters, q, open }) {
  const given = new URLSearchParams(Object.entries({ ...filters, q, open }).filter(([, v]) => v));
  given.sort();
  return `#${given}`;
}

let view = readView();
let limit = PAGE_ROWS;

function go(change, { replace = false } = {}) {
  view = { ...view, ...change };
  if (addressOf(view) === (location.hash || "#")) return;
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(view));
}

function filterBy(change, options) {
  go({ open: null, ...change }, options);
  limit = PAGE_ROWS;
  show();
}

// Choosing questions

function searchText(question) {
  const gaps = data.facets.filter((f) => f.searched).flatMap((f) => labelsOf(question, f.name));
  const parts = [question.query, question.key, ...question.ids, ...(question.files ?? []), ...gaps];
  return folded(parts.join("\n"));
}

const searchWords = (q) => folded(q).split(/\s+/).filter(Boolean);

function matching({ filters, q = "" }) {
  const words = searchWords(q);
  const wanted = Object.entries(filters);
  return data.questions.filter(
    (question) =>
      wanted.every(([name, value]) => question.tags[name]?.includes(value)) &&
      words.every((word) => (question.text ??= searchText(question)).includes(word)),
  );
}

const timesOf = (question, filters) => question.periods?.[filters.period] ?? question.times;
const rowsOf = (found, filters) => found.reduce((sum, one) => sum + timesOf(one, filters), 0);

// Each figure knows its rows in the whole run, of which the page may hold only some.
const figures = new Map(
  [...document.querySelectorAll("a[data-count]")].map((link) => [
    addressOf(readView(link.hash)),
    Number(link.dataset.count),
  ]),
);

function rowsInRun(filters) {
  const [[name, value] = [], second] = Object.entries(filters);
  const alone = name && !second ? facets.get(name).values.get(value)?.count : undefined;
  return figures.get(addressOf({ filters })) ?? alone;
}

function sampleNotice(rows) {
  const holdsAll = (filters) => rowsOf(matching({ filters }), filters) === rowsInRun(filters);
  const wider = Object.entries(view.filters).map(([name, value]) => ({ [name]: value }));
  if ([view.filters, {}, ...wider].some(holdsAll)) {
    const lacksIds = view.q && !rows && data.questions.some((one) => one.ids.length < one.times);
    return lacksIds ? "The page holds only the first ids of a repeated question. The SQL below searches all." : "";
  }
  const inRun = searchWords(view.q).length ? undefined : rowsInRun(view.filters);
  const held = inRun
    ? `${number(rows)} of the ${plural(inRun, "question")} that match`
    : `${number(rowsOf(data.questions, {}))} of the run's ${plural(data.rows, "question")}, so more may match`;
  return `This is a sample: the page holds ${held}. The SQL below the list gives them all.`;
}

function sqlOf({ filters, q }) {
  const text = "replace(lower(concat_ws(' ', query, query_id, row_key)), 'ё', 'е')";
  const conditions = [
    ...Object.entries(filters).map(([name, value]) => facets.get(name).sql.join(quoted(value))),
    ...searchWords(q).map((word) => `contains(${text}, ${quoted(word)})`),
  ];
  return [data.select, ...conditions].join("\n  AND ");
}

// Drawing

function show() {
  const found = matching(view);
  const rows = rowsOf(found, view.filters);
  limit = Math.max(limit, found.findIndex((question) => question.key === view.open) + 1);
  const shown = found.slice(0, limit);

  for (const field of $("#filters").elements) {
    const value = (field.name === "q" ? view.q : view.filters[field.name]) ?? "";
    if (field.value !== value) field.value = value;
    field.classList.toggle("chosen", Boolean(value));
  }
  const merged = rows > found.length ? ` in ${plural(found.length, "row")}, as repeats are merged` : "";
  $("#count").textContent = rows ? plural(rows, "question") + merged : "No question matches";
  $("#chips").replaceChildren(...chips());
  $("#clear").hidden = !$("#chips").children.length;
  $("#sampled").textContent = sampleNotice(rows);
  $("#list").replaceChildren(...shown.map(row));
  $("#more").hidden = shown.length === found.length;
  $("#more span").textContent = `Showing ${number(shown.length)} of ${number(found.length)}.`;
  $("#sql pre").textContent = sqlOf(view);
}

function chips() {
  const chip = (title, label, change) =>
    make("a", { className: "chip", href: addressOf({ ...view, open: null, ...change }) },
      make("span", { className: "quiet" }, `${title} `), make("span", {}, label));
  const filters = Object.entries(view.filters).map(([name, value]) =>
    chip(facets.get(name).title, labelOf(name, value), { filters: { ...view.filters, [name]: "" } }),
  );
  return view.q ? [...filters, chip("Search", view.q, { q: "" })] : filters;
}

function row(question) {
  const element = $(".question", copyOf("row"));
  const [verdict] = question.tags.verdict ?? [];
  element.question = question;
  element.dataset.key = question.key;
  $(".badge", element).append(verdict ? labelOf("verdict", verdict) : "Routed");
  $(".badge", element).classList.add(verdict ?? "aside");
  $(".query", element).append(question.query);
  $(".query", element).lang = question.tags.language?.[0] ?? "";
  describe(element);
  if (question.key === view.open) open(element);
  return element;
}

function describe(element) {
  const { question } = element;
  const { tags } = question;
  const times = timesOf(question, view.filters);
  const flag = (kind, text) => make("span", { className: `flag ${kind}` }, text);
  const mark = marks[question.key]?.mark;
  const plain = [
    ...labelsOf(question, "kind"),
    ...labelsOf(question, "reason"),
    ...["repo", "model"].flatMap((name) => (facets.get(name)?.values.size > 1 ? labelsOf(question, name) : [])),
    times > 1 ? `asked ${number(times)} times` : question.day,
  ];
  const parts = [
    tags.change && flag(tags.change[0], changeOf(question)),
    tags.audit?.includes("flawed") && flag("flawed", "False claim"),
    tags.feedback?.includes("disliked") && flag("disliked", "Disliked"),
    mark && flag("marked", MARK_WORDS[mark]),
    make("span", {}, plain.filter(Boolean).join(" · ")),
  ];
  $(".about", element).replaceChildren(...parts.filter(Boolean));
}

function changeOf({ tags }) {
  return `${labelOf("change", tags.change[0])}${tags.why ? `: ${tags.why.join("; ")}` : ""}`;
}

function open(element) {
  element.open = true;
  if ($(".opened", element)) return;
  const { question } = element;
  const body = $(".opened", copyOf("opened"));
  const ids = question.ids.slice(0, SHOWN_IDS);
  const others = question.times - ids.length;
  $(".ids", body).append(
    `${question.times > 1 ? "Ids" : "Id"} ${ids.join(", ")}`,
    others ? ` and ${number(others)} more` : "",
  );
  const cells = (tag, texts) => make("tr", {}, ...texts.map((text) => make(tag, {}, text)));
  if (question.moves) {
    const moves = question.moves.map((move) => cells("td", move));
    $("table", body).append(cells("th", ["What changed", "Before", "After"]), ...moves);
  }
  let details = copyOf(`row-${question.key}`);
  if (!details) {
    details = copyOf("undetailed");
    $("pre", details).append(`${data.select} AND row_key = ${quoted(question.key)}`);
  }
  body.append(details);
  element.append(body);
  showMark(element);
}

// Marks, which stay in the browser until they are saved as a file of labels

const STORE = `opora marks ${data.run} ${data.replayed}`;
let marks = {};
try {
  marks = JSON.parse(localStorage.getItem(STORE)) ?? {};
} catch {
  // A browser may refuse storage to a local file. Marks then last until the page is closed.
}

function keepMarks() {
  const count = Object.keys(marks).length;
  $("#marks").hidden = !count;
  $("#marks span").textContent = `${plural(count, "answer")} marked`;
  try {
    localStorage.setItem(STORE, JSON.stringify(marks));
  } catch {
    // As above.
  }
}

function setMark(element, mark) {
  const { key, query } = element.question;
  const marking = $(".marking", element);
  const known = $("input", marking).value.trim();
  if (mark) marks[key] = { mark, known, query, ...marking.dataset };
  else delete marks[key];
  keepMarks();
  describe(element);
}

function showMark(element) {
  const { mark, known = "" } = marks[element.question.key] ?? {};
  const marking = $(".marking", element);
  if (!marking) return;
  for (const button of marking.querySelectorAll("button")) button.ariaPressed = button.value === mark;
  Object.assign($("input", marking), { hidden: !mark || isRightToRefuse(marks[element.question.key]), value: known });
}

const isRightToRefuse = ({ mark, verdict }) =>
  mark === "refuse" || (mark === "right" && verdict === "insufficient");

function labelFor([row_key, { mark, known, query, place, verdict }]) {
  if (isRightToRefuse({ mark, verdict })) return { row_key, query, expected_verdict: "insufficient" };
  const cited = place && verdict !== "insufficient" ? [place] : undefined;
  const typed = known ? known.split(/\s*[,;]\s*/).filter(Boolean) : undefined;
  const places = mark === "right" ? { expected_paths: typed ?? cited } : { wrong_paths: cited, expected_paths: typed };
  return { row_key, query, expected_verdict: "sufficient", ...places };
}

$("#save").addEventListener("click", () => {
  const lines = Object.entries(marks).map((entry) => `${JSON.stringify(labelFor(entry))}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  make("a", { href, download: "labels.jsonl" }).click();
});

$("#discard").addEventListener("click", () => {
  if (!confirm("Discard every mark that you made in this report?")) return;
  marks = {};
  keepMarks();
  show();
});

// What the reader does

function reveal(target) {
  target.scrollIntoView();
  const heading = $("h2, summary", target);
  if (heading.tagName === "H2") heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

const revealList = () => reveal($(".question[open]") ?? $("#questions"));

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.dataset.section) return reveal(document.getElementById(link.dataset.section));
  filterBy(readView(link.hash));
  revealList();
});

$("#list").addEventListener("click", (event) => {
  const element = event.target.closest(".question");
  const button = event.target.closest(".marking button");
  if (button) {
    setMark(element, button.ariaPressed === "true" ? null : button.value);
    showMark(element);
  } else if (event.target.closest(".question > summary")) {
    event.preventDefault();
    // Closing a question above this one must not move it from under the pointer.
    const { top } = element.getBoundingClientRect();
    const wasOpen = element.open;
    for (const other of $("#list").children) other.open = false;
    if (!wasOpen) open(element);
    go({ open: wasOpen ? null : element.question.key });
    scrollBy(0, element.getBoundingClientRect().top - top);
  }
});

$("#list").addEventListener("input", (event) => {
  const element = event.target.closest(".question");
  setMark(element, marks[element.question.key].mark);
});

$("#filters").addEventListener("submit", (event) => event.preventDefault());
$("#filters").addEventListener("input", ({ target: { name, value } }) => {
  // One search is one step back, however many keys it took.
  if (name === "q") filterBy({ q: value }, { replace: Boolean(view.q && value) });
  else filterBy(readView(addressOf({ ...view, open: null, filters: { ...view.filters, [name]: value } })));
});

$("#more button").addEventListener("click", () => {
  const next = limit;
  limit += Math.max(limit, 5 * PAGE_ROWS);
  show();
  $("summary", $("#list").children[next]).focus({ preventScroll: true });
});

addEventListener("popstate", () => {
  view = readView();
  show();
});

// Paper has nothing to click, so it gets the whole list, and the evidence of the open question.
let onScreen = null;

addEventListener("beforeprint", () => {
  onScreen ??= { limit, folded: [...document.querySelectorAll(".more:not([open]), #sql:not([open])")] };
  limit = Math.max(limit, PRINTED_ROWS);
  show();
  for (const part of document.querySelectorAll(".more, .citation")) part.open = true;
  $("#sql").open = Boolean($("#sampled").textContent) || !$("#more").hidden;
});

addEventListener("afterprint", () => {
  for (const part of onScreen.folded) part.open = false;
  limit = onScreen.limit;
  onScreen = null;
  show();
});

for (const { name, title, values } of data.facets.filter((f) => f.menu && f.values.size)) {
  const options = [...values].map(([value, { label }]) => new Option(label, value));
  $("#filters").append(make("select", { name, ariaLabel: title }, new Option(title, ""), ...options));
}
keepMarks();
show();
// A reload, or Back from another page, returns to its own place.
if (addressOf(view) !== "#" && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  revealList();
}
