const ROWS_AT_FIRST = 200;
const natural = new Intl.Collator("en", { numeric: true });

// Each has a title, a value to sort by, and a text.
function runColumns() {
  const words = (title, text) => ({ title, value: text, text });
  return [
    words("run", (run) => run.id),
    words("role", (run) => run.role),
    ...variables.map(({ title }, j) => ({ title, value: (run) => run.design[j], text: (run) => shown(run.design[j], 6) })),
    ...responses.map(({ title }, k) => ({ title, value: (run) => run.results[k], text: (run) => run.shown[k] })),
    ...(runs.some((run) => run.share) ? [words("parts within limits", (run) => run.share ?? "")] : []),
    words("state", stateOf),
  ];
}

const isThePick = (run) => ["recommended", "closest"].includes(run.state);

function chosenRuns(columns) {
  const words = reader.filter.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (line) => words.every((word) => line.includes(word));
  const chosen = runs.filter((run) => [run.state, ""].includes(reader.state) && (!words.length || has(columns.map(({ text }) => text(run)).join(" ").toLowerCase())));
  const column = columns.find(({ title }) => title === reader.sort?.title);
  if (!column) return chosen;
  return chosen.sort((first, second) => {
    const [a, b] = [column.value(first), column.value(second)];
    if (a == null || b == null) return (a == null) - (b == null); // runs without a result go last
    return reader.sort.sign * (typeof a === "number" ? a - b : natural.compare(a, b));
  });
}

function setUpRunTable(section) {
  const columns = runColumns();
  const choose = (choices) => (Object.assign(reader, choices), fill());
  const sortBy = (title) => choose({ sort: { title, sign: reader.sort?.title === title ? -reader.sort.sign : 1 } });
  const made = table(columns.map(({ title }) => element("button", { onclick: () => sortBy(title) }, title)), []);
  const search = element("input", { type: "search", id: "filter", value: reader.filter, oninput: () => choose({ filter: search.value }) });
  const states = [...new Set([...runs.map((run) => run.state), reader.state])].filter(Boolean).sort();
  const menu = element("select", { id: "state", onchange: () => choose({ state: menu.value }) }, new Option("any", ""), ...states.map((state) => new Option(state, state)));
  menu.value = reader.state;
  section.querySelector(".filters").replaceChildren(element("label", {}, "Filter ", search), element("label", {}, "State ", menu));
  section.querySelector(".scroll").replaceChildren(made);

  function line(run) {
    const cells = [element("button", { ariaLabel: `Open run ${run.id}` }, run.id), ...columns.slice(1).map(({ text }) => text(run))];
    return element("tr", { className: isThePick(run) ? run.state : "", onclick: () => openRun(run) }, ...cells.map((cell) => element("td", {}, cell)));
  }

  function fill() {
    const chosen = chosenRuns(columns);
    const rows = chosen.filter((run, place) => reader.showsAll || place < ROWS_AT_FIRST || isThePick(run));
    made.tBodies[0].replaceChildren(...rows.map(line));
    [...made.tHead.rows[0].cells].forEach((heading, n) => (heading.ariaSort = columns[n].title !== reader.sort?.title ? null : reader.sort.sign > 0 ? "ascending" : "descending"));
    const more = element("button", { onclick: () => choose({ showsAll: true }) }, `Show all ${chosen.length}`);
    section.querySelector(".count").replaceChildren(rows.length < runs.length ? `Showing ${rows.length} of ${runs.length} runs. ` : "", rows.length < chosen.length ? more : "");
  }

  fill();
  const everyRun = runs.map((run) => columns.map(({ text }) => text(run)));
  section.querySelector(".paper").replaceChildren(...onPaper(columns.map(({ title }) => title), everyRun, runs.findIndex(isThePick)));
}
