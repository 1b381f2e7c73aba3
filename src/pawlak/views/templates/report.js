// Sorting, filtering and folding. The page reads in full without them.
const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(header) {
  const table = header.closest("table");
  const numeric = header.classList.contains("n");
  const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
  const compare = (one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[header.cellIndex]);
    return numeric
      ? a.dataset.value - b.dataset.value
      : collator.compare(a.textContent, b.textContent);
  };
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
  table.parentElement.scrollTop = 0;
}

for (const header of document.querySelectorAll(".sortable thead th")) {
  // A printer leaves buttons out of repeated headings, so the style sheet prints the name instead.
  header.dataset.name = header.textContent;
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => sortBy(header));
}

const search = document.querySelector("#rules input");
const outcome = document.querySelector("#rules select");

// A word that is a whole outcome, name or value finds only that, so "male" leaves out "female".
function matcher(word, rules) {
  for (const field of ["outcomes", "terms"]) {
    if (rules.some((rule) => rule[field].includes(word))) return (rule) => rule[field].includes(word);
  }
  return (rule) => rule.text.includes(word);
}

function filterRules() {
  const target = search.dataset.target.toLowerCase();
  const rules = [...document.querySelectorAll("#rules tbody tr")].map((row) => {
    const then = row.cells[2].textContent.toLowerCase();
    const terms = [...row.querySelectorAll(".test")].flatMap((test) =>
      [test.textContent, ...Object.values(test.dataset)].map((term) => term.toLowerCase()),
    );
    const outcomes = [then, `${target}=${then}`];
    return { row, terms, outcomes, text: [...terms, ...outcomes].join(" ") };
  });
  const query = search.value.trim().toLowerCase().replace(/\s*=\s*/g, "=");
  const isOneTerm = rules.some((rule) => [...rule.outcomes, ...rule.terms].includes(query));
  const tests = (isOneTerm ? [query] : query.split(/\s+/)).map((word) => matcher(word, rules));
  const chosen = outcome.selectedIndex ? outcome.selectedOptions[0].textContent : null;
  let count = 0;
  for (const rule of rules) {
    const hasOutcome = chosen === null || rule.row.cells[2].textContent === chosen;
    rule.row.hidden = !(hasOutcome && tests.every((test) => test(rule)));
    count += !rule.row.hidden;
  }
  const filters = [chosen, search.value.trim()].filter(Boolean).map((each) => `“${each}”`);
  document.querySelector("#rules output").value = filters.length
    ? `${count} of ${rules.length} shown, for ${filters.join(" and ")}`
    : "";
}

if (search) {
  for (const control of [search, outcome]) control.addEventListener("input", filterRules);
  // After Back, the browser fills the controls in again just after this event.
  addEventListener("pageshow", () => setTimeout(filterRules));
}

function unfold(open) {
  for (const node of document.querySelectorAll("#tree details")) node.open = open;
}

for (const button of document.querySelectorAll("#tree button")) {
  button.addEventListener("click", () => unfold(button.dataset.open === "true"));
}
addEventListener("beforeprint", () => unfold(true));

for (const controls of document.querySelectorAll(".controls")) controls.hidden = false;
