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
}

for (const header of document.querySelectorAll(".sortable thead th")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => sortBy(header));
}

document.querySelector("#rules input")?.addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll("#rules tbody tr")];
  for (const row of rows) {
    const text = `${row.cells[1].textContent} ${row.cells[2].textContent}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const matching = rows.filter((row) => !row.hidden).length;
  document.querySelector("#rules output").value = `${matching} of ${rows.length} shown`;
});

for (const button of document.querySelectorAll("#tree button")) {
  button.addEventListener("click", () => {
    for (const node of document.querySelectorAll("#tree details")) {
      node.open = button.dataset.open === "true";
    }
  });
}

for (const controls of document.querySelectorAll(".controls")) controls.hidden = false;
