const POLL_MS = 1000;
let [shownStamp, review, choices] = [null, null, 0];

function showPick(headline, isChecked) {
  const own = form.pick === null ? "" : element("p", { className: "quiet" }, `Your own pick is run ${form.pick}. `, button("Let coolfront pick", () => change(["decision", "pick"], "")));
  byId("pick").replaceChildren(element("strong", {}, headline), isChecked ? "" : element("p", { className: "quiet" }, "The verdict is being worked out."), own);
}

// The new pick, at once. What the old verdict said is withdrawn until the new one is here.
function showChoice(choice) {
  choices += 1;
  shownStamp = null;
  showPick(choice.headline, false);
  byId("report").classList.add("stale");
  byId("verdict")?.replaceChildren(element("p", { className: "headline" }, element("strong", {}, choice.headline)));
  if (!review) return;
  const standings = new Map(choice.standings);
  const known = runs.filter((run) => standings.has(run.id)).map((run) => ({ ...run, ...standings.get(run.id) }));
  useContent({ ...content, runs: known, focus: choice.focus, next: [], front: null, cloud: null, responses: responses.map((response, k) => ({ ...response, ...choice.responses[k] })) });
  if (byId("front")) drawFront(byId("front"));
  if (byId("details") && runs.length) showOpenRun();
  if (byId("runs")) setUpRunTable(byId("runs"));
}

// The page keeps its place, its height and the focus while the report is drawn anew.
async function replaceReport(fill) {
  const [report, focused, top] = [byId("report"), document.activeElement, scrollY];
  report.style.minHeight = `${report.offsetHeight}px`;
  report.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  report.classList.remove("stale");
  const drawn = fill(report);
  const refocus = () => document.activeElement === document.body && (focused.isConnected ? focused : byId(focused.id))?.focus({ preventScroll: true });
  refocus();
  scrollTo(0, top);
  await drawn;
  refocus();
  report.style.minHeight = "";
}

function showReview() {
  showPick(review.headline, true);
  return replaceReport((report) => {
    report.innerHTML = review.body; // the server has escaped users' text
    if (form.isByHand) report.insertBefore(resultsSection(review.awaited), report.querySelector("#front, #details, #trust, :scope > p:last-child"));
    return showReport(review.content);
  });
}

function showError(title, error) {
  review = null;
  if (form) showPick("There is no verdict.", true);
  const section = element("section", { id: "verdict", className: "none" }, element("p", { className: "lines" }, ...coded(error)), element("p", { className: "quiet" }, "The page goes on by itself once that is mended."));
  return replaceReport((report) => report.replaceChildren(element("h1", {}, title), section));
}

async function load(status) {
  await edits;
  const [view, before] = [await get("settings"), choices];
  if (choices !== before) return;
  document.title = view.title ?? "A new study";
  [byId("start").hidden, byId("study").hidden, byId("panel").hidden] = [Boolean(view.title), !view.title, !view.form];
  shownStamp = status.stamp;
  if (!view.title) return (review = null), showStart(view);
  if (view.error) return showError(view.title, view.error);
  showSettings(view);
  showRunning(status, review);
  if (!review) showPick("", false);
  byId("report").classList.toggle("stale", !status.isRunning);
  const found = await get("review").catch((refusal) => refusal);
  if (found.isLost) throw ((shownStamp = null), found);
  if (choices !== before) return; // it may be of the study before the change
  if (found.error) return showError(view.title, found.error);
  [review, shownStamp] = [found, found.stamp];
  showRunning(status, review);
  await showReview();
}

async function check(isForced) {
  try {
    const status = await get("status");
    if (byId("notice").isLost) notify(), (byId("notice").isLost = false);
    if (status.stamp !== shownStamp || (isForced && !byId("start").hidden)) await load(status);
    else if (form) showRunning(status, review);
  } catch (refusal) {
    if (refusal instanceof Error) throw refusal;
    notify(refusal.error);
    byId("notice").isLost = refusal.isLost;
  }
}

let checks = Promise.resolve(); // one at a time
const inTurn = (isForced) => (checks = checks.catch(reportError).then(() => check(isForced)));
const refresh = () => inTurn(true);

async function follow() {
  if (!document.hidden || shownStamp === null) await inTurn(false).catch(() => {});
  setTimeout(follow, POLL_MS);
}

follow();
