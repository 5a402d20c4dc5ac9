const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const wanted = /** @type {HTMLSelectElement} */ (document.getElementById("status"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const body = /** @type {HTMLTableSectionElement} */ (document.querySelector("tbody"));
const headers = [...document.querySelectorAll("th")];
const rows = [...body.rows].map((element) => {
  const cells = [...element.cells].map((cell) => (cell.textContent ?? "").toLowerCase());
  return { element, cells, text: cells.join(" ") };
});

/** @returns {void} */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { element, text } of rows) {
    const hasStatus = wanted.value === "" || element.dataset.status === wanted.value;
    element.hidden = !(hasStatus && words.every((word) => text.includes(word)));
  }
  shown.value = `${rows.filter(({ element }) => !element.hidden).length} of ${rows.length}`;
}

/**
 * @param {HTMLTableCellElement} header
 * @returns {void}
 */
function sortBy(header) {
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  const order = new Intl.Collator(undefined, { numeric: true });
  for (const other of headers) {
    other.ariaSort = null;
  }
  header.ariaSort = direction === 1 ? "ascending" : "descending";
  rows.sort((a, b) => direction * order.compare(a.cells[header.cellIndex], b.cells[header.cellIndex]));
  body.replaceChildren();
  for (const { element } of rows) {
    body.append(element);
  }
}

search.form?.addEventListener("input", filter);
search.form?.addEventListener("submit", (event) => event.preventDefault());
for (const header of headers) {
  header.addEventListener("click", () => sortBy(header));
}
filter();
