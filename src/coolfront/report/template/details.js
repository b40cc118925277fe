// The local page puts its buttons here. A report can only say which command to type.
let actionsFor = (run) => (run.isDrawable ? [element("p", { className: "quiet screen" }, ...coded(`For its pictures, type \`coolfront simulate STUDY --run ${run.id}\`. The next report shows them.`))] : []);

function resultsTable(run) {
  const conditions = run.conditions ?? [];
  const rows = responses.map(({ title }, k) => [title, run.shown[k], ...conditions.map(([, shown]) => shown[k]), ...(run.forecast ? [withInterval(k, run.forecast[k])] : [])]);
  return table(["", "simulated", ...conditions.map(([name]) => `at ${name}`), ...(run.forecast ? ["forecast before the run"] : [])], rows);
}

function showDetails(run) {
  const design = table(["", "design"], variables.map(({ title }, j) => [title, shown(run.design[j], 6)]));
  const tables = [design, resultsTable(run), ...(run.corners ? [table(run.corners.header, run.corners.rows)] : [])];
  const sentences = [
    run.whyNot && `It is not the pick: ${run.whyNot}.`,
    run.share && `${run.share} of its parts are forecast to be within the limits.`,
  ];
  document.getElementById("details").replaceChildren(
    element(
      "div",
      { className: "summary" },
      element("h3", {}, `Run ${run.id}: ${stateOf(run)}`),
      element("p", {}, ...coded(sentences.filter(Boolean).join(" "))),
      element("p", { className: "quiet lines" }, [run.role, run.note].filter(Boolean).join(": ")),
      ...actionsFor(run),
      element("div", { className: "panels" }, ...tables.map((made) => element("div", { className: "scroll" }, made))),
    ),
    element("div", { className: "pictures" }, ...(run.pictures ?? []).map(([src, caption]) => element("figure", {}, element("img", { src, alt: `A picture of run ${run.id}` }), element("figcaption", { className: "quiet" }, caption)))),
    run.morePictures ? element("p", { className: "quiet" }, `Pictures: ${run.morePictures}.`) : "",
  );
  document.querySelectorAll("#front .plot").forEach((area) => area.mark(run));
}

function openRun(run) {
  reader.openRun = run.id;
  showDetails(run);
  document.getElementById("details").focus({ preventScroll: true });
  document.querySelector("#details .summary").scrollIntoView({ block: "nearest" });
}

function showOpenRun() {
  const byId = (id) => runs.find((run) => run.id === id);
  showDetails(byId(reader.openRun) ?? byId(content.focus) ?? runs[0]);
}
