// Sorting, filtering and drill-down for index.html. Every string in the data is escaped HTML.

/**
 * @typedef {[position: number, verdict: string, pieces: number[]]} Failure
 * @typedef {{name: string, page: string, summary: string, failures: Failure[]}} Student
 * @typedef {[name: string, source: string, answer: string]} Case
 * @typedef {{pieces: string[], cases: Case[], students: Student[]}} Data
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Data} */
const data = JSON.parse(element("data").textContent ?? "");
const isClass = data.students.length > 1;

/** @type {(href: string, name: string, verdict: string) => string} */
const listItem = (href, name, verdict) =>
  `<li><a class="name" href="${href}">${name}</a> <span class="tag">${verdict}</span>`;

/** @param {...string} steps */
const trail = (...steps) =>
  `<nav>${[`<a href="#">${isClass ? "Class" : "Summary"}</a>`, ...steps].join(" › ")}</nav>`;

/** @param {number} number */
function studentView(number) {
  const { name, page, summary, failures } = data.students[number];
  const items = failures.map(([position, verdict]) =>
    listItem(`#student/${number}/${position}`, data.cases[position][0], verdict),
  );
  const list = `<h2>Failed cases</h2><ul class="card cases">${items.join("")}</ul>`;
  return `${isClass ? trail(name) : ""}
    <div class="heading"><h2 class="title">${name}</h2><a href="${page}">Page to hand back</a></div>
    ${summary}${items.length ? list : ""}`;
}

/** @type {(number: number, position: number) => string} */
function failureView(number, position) {
  const { name, failures } = data.students[number];
  const at = failures.findIndex((failure) => failure[0] === position);
  if (at < 0) return studentView(number);
  const [, verdict, pieces] = failures[at];
  /** @type {(offset: number, label: string) => string} */
  const step = (offset, label) =>
    failures[at + offset] ? `<a href="#student/${number}/${failures[at + offset][0]}">${label}</a>` : "";
  const caseName = data.cases[position][0];
  return `${trail(...(isClass ? [`<a href="#student/${number}">${name}</a>`] : []), caseName)}
    <div class="heading"><h2 class="title">${caseName} <span class="tag">${verdict}</span></h2>
    ${step(-1, "← Previous")} ${step(1, "Next →")} <a href="#case/${position}">Whole case</a></div>
    <div class="card failure">${pieces.map((piece) => data.pieces[piece]).join("")}</div>`;
}

/** @param {number} position */
function caseView(position) {
  const [name, source, answer] = data.cases[position];
  const items = data.students.flatMap((student, number) =>
    student.failures
      .filter((failure) => failure[0] === position)
      .map(([, verdict]) => listItem(`#student/${number}/${position}`, student.name, verdict)),
  );
  return `${trail(name)}<h2 class="title">${name}</h2>
    <div class="card sides"><figure><figcaption>Source</figcaption>${source}</figure>
    <figure><figcaption>Answer</figcaption>${answer}</figure></div>
    <h2>Failed by ${items.length}</h2><ul class="card cases">${items.join("")}</ul>`;
}

function currentView() {
  const [kind, ...rest] = location.hash.slice(1).split("/");
  const [first, second] = rest.map(Number);
  if (kind === "case" && data.cases[first]) return caseView(first);
  if (kind !== "student" || !data.students[first]) return "";
  return second === undefined ? studentView(first) : failureView(first, second);
}

let overviewScroll = 0;

function route() {
  const view = currentView();
  const [overview, detail] = [element("overview"), element("detail")];
  if (!overview.hidden) overviewScroll = scrollY;
  overview.hidden = view !== "";
  detail.innerHTML = view || (data.students.length === 1 ? studentView(0) : "");
  if (view) detail.focus({ preventScroll: true });
  scrollTo(0, view ? 0 : overviewScroll);
  for (const tree of detail.querySelectorAll(".tree")) {
    const mark = tree.querySelector("mark")?.getBoundingClientRect();
    if (mark) tree.scrollLeft = mark.left - tree.getBoundingClientRect().left - tree.clientWidth / 2;
  }
}

function setUpTable() {
  const [table, heat] = ["students", "heat"].map((id) => /** @type {HTMLTableElement} */ (element(id)));
  const filter = /** @type {HTMLInputElement} */ (element("filter"));
  // The heat map has the same students, and follows the table's order and filter.
  const rows = [...table.tBodies[0].rows].map((row, number) => ({
    row,
    twin: heat.tBodies[0].rows[number],
    text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  }));
  const headers = [...table.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });

  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const direction = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = direction > 0 ? "ascending" : "descending";
      rows.sort((left, right) => {
        const [a, b] = [left.row.cells[column], right.row.cells[column]];
        if (a.dataset.value) return direction * (Number(a.dataset.value) - Number(b.dataset.value));
        return direction * collator.compare(a.textContent ?? "", b.textContent ?? "");
      });
      table.tBodies[0].append(...rows.map(({ row }) => row));
      heat.tBodies[0].append(...rows.map(({ twin }) => twin));
    });
  });

  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const { row, twin, text } of rows) {
      row.hidden = twin.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    element("shown").textContent = filter.value ? `${shown} of ${rows.length}` : "";
  });
}

if (isClass) setUpTable();
addEventListener("hashchange", route);
route();
