const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const only = /** @type {HTMLSelectElement} */ (document.getElementById("only"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const list = /** @type {HTMLElement} */ (document.getElementById("servers"));
const headings = [...document.querySelectorAll("button")];
const rows = [...list.querySelectorAll("details")].map((element) => ({ element, text: wordsOf(element) }));
const TEXT_COLUMNS = ["name", "versions"];

/**
 * @param {Element | null} element
 * @returns {string}
 */
function wordsOf(element) {
  return (element?.textContent ?? "").toLowerCase();
}

/** @returns {void} */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { element, text } of rows) {
    // Each option's value is a selector for something in the row.
    const isWanted = only.value === "" || element.querySelector(only.value) !== null;
    element.hidden = !(isWanted && words.every((word) => text.includes(word)));
  }
  shown.value = `${rows.filter(({ element }) => !element.hidden).length} of ${rows.length}`;
}

/**
 * Text sorts from A, and numbers from the greatest. A second click turns the order round.
 * @param {HTMLButtonElement} heading
 * @returns {void}
 */
function sortBy(heading) {
  const column = heading.value;
  const before = heading.dataset.order;
  const ascends = before ? before === "descending" : TEXT_COLUMNS.includes(column);
  for (const other of headings) {
    delete other.dataset.order;
  }
  heading.dataset.order = ascends ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = rows.map(({ element }) => ({
    element,
    key: element.dataset[column] ?? wordsOf(element.querySelector(`.${column}`)),
  }));
  keyed.sort((a, b) => (ascends ? 1 : -1) * collator.compare(a.key, b.key));
  list.replaceChildren();
  for (const { element } of keyed) {
    list.append(element);
  }
}

search.form?.addEventListener("input", filter);
search.form?.addEventListener("submit", (event) => event.preventDefault());
for (const heading of headings) {
  heading.addEventListener("click", () => sortBy(heading));
}
filter();
