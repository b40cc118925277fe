async function showLogs(run) {
  const logs = Object.entries(await get("logs", { run: run.id }));
  const parts = logs.flatMap(([name, text]) => [element("p", { className: "quiet" }, `The end of ${name}`), element("pre", { tabIndex: 0 }, text)]);
  await ask([element("h3", {}, `Run ${run.id}`), ...(parts.length ? parts : [element("p", {}, "Its log is empty.")])], ["Close"]);
}

// The buttons in a run's details.
actionsFor = (run) => {
  const [isPicked, isTrusted] = [form.pick === run.id, form.trust.includes(run.id)];
  const offered = [
    [run.canBePicked && !isPicked, run.state === "recommended" ? "Keep it as the pick" : "Make it the pick", () => change(["decision", "pick"], run.id), { className: "primary" }],
    [run.hasLog, "Read its log", () => showLogs(run)],
    [run.isDrawable, "Draw it", () => post("draw", { run: run.id }).then(refresh)],
    [run.suspect && !isTrusted, "Trust it", () => change(["data", "trust", run.id], "yes")],
    [isTrusted, "Stop trusting it", () => change(["data", "trust", run.id], "")],
    [run.state !== "pending", "Leave it out", () => change(["data", "exclude", run.id], "yes")],
  ];
  return [element("div", { className: "row screen" }, ...offered.filter(([isOffered]) => isOffered).map(([, ...made]) => button(...made)))];
};

const workers = Object.assign(textBox(), { placeholder: "1", inputMode: "numeric" });

function showRunning({ isRunning, failure }, review) {
  const outline = JSON.stringify([isRunning, failure, form.isByHand, form.hasGuides, review?.tally, review?.hasNext, review?.isWritten, review?.hasFailures, review?.results, review?.drawings]);
  if (byId("running").outline === outline) return;
  const start = (more) => () => post("start", { workers: workers.value.trim() || null, ...more }).then(refresh);
  const solves = !form.isByHand || form.hasGuides;
  const buttons = isRunning
    ? [button("Stop", () => post("stop").then(refresh))]
    : [button(solves ? "Run" : "Write the results folder", start(), { className: solves ? "primary" : "" }), review?.hasFailures && solves ? button("Retry failed runs", start({ retry_failed: true })) : "", solves ? labelled("at once", workers, "runs at once") : ""];
  const saving = review ? [review.hasNext ? button("Download next.csv", () => download("next.csv"), { className: "primary" }) : "", button("Save the report", () => download("report.html"))] : [];
  const drawings = (review?.drawings ?? []).map((name) => button(name, () => download(name, "drawing")));
  const stale = review?.results ? `The report and any drawings in ${review.results} are of an earlier verdict. ` : "";
  const unwritten = review && !review.isWritten ? stale + (solves ? "Run checks the pick, and writes its drawings and the results folder." : "") : "";
  const state = isRunning ? "It is running, and goes on if you close this page. A change to the study steers only the next run." : unwritten;
  byId("running").outline = outline;
  byId("running").replaceChildren(
    element("p", { className: "quiet" }, review?.tally ?? ""),
    row(...saving, ...drawings),
    row(...buttons),
    element("p", { className: "quiet" }, state),
    failure ? element("p", { className: "message lines", role: "alert" }, "The run stopped. ", ...coded(failure)) : "",
  );
}
