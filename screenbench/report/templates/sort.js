// A cell's number is in data-low if less is better, and else in data-high. The rows of a band stay in it.
function sortBy(header) {
  const numeric = !header.classList.contains("text");
  const reversed = header.dataset.order === "best";
  const key = (row) => {
    const cell = row.cells[header.cellIndex];
    if (!numeric) return cell.textContent;
    const value = (text) => Number(text?.replace("inf", "Infinity"));
    return "low" in cell.dataset ? value(cell.dataset.low) : -value(cell.dataset.high);
  };
  const compare = (a, b) => {
    // Missing numbers go last in either direction.
    if (numeric && (isNaN(a) || isNaN(b))) return isNaN(a) - isNaN(b);
    const order = numeric ? (a > b) - (a < b) : a.localeCompare(b, undefined, { numeric: true });
    return reversed ? -order : order;
  };
  const table = header.closest("table");
  for (const body of table.tBodies) {
    const rows = [...body.rows].filter((row) => !row.classList.contains("band"));
    body.append(...rows.sort((a, b) => compare(key(a), key(b))));
  }
  for (const other of header.parentElement.cells) {
    other.removeAttribute("aria-sort");
    delete other.dataset.order;
  }
  const falls = table.querySelector(`tbody td:nth-child(${header.cellIndex + 1})[data-high]:not([data-high=nan])`) !== null;
  header.dataset.order = reversed ? "worst" : "best";
  header.setAttribute("aria-sort", falls === reversed ? "ascending" : "descending");
}

const SORTS = ".table th[scope=col]";
addEventListener("click", (event) => event.target.matches(SORTS) && sortBy(event.target));
addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches(SORTS) && sortBy(event.target));
