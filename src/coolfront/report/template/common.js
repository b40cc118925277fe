const [BLUE, GREY, RED, ORANGE, GREEN, PALE] = ["#1f6fb2", "#8a96a3", "#c0392b", "#e08e0b", "#2e8b57", "#d4e9dc"];
let content, variables, responses, runs, finished, places;

// What the reader has chosen. It outlasts the content, which the local page replaces.
const reader = { openRun: null, filter: "", state: "", sort: null, showsAll: false };

function useContent(given) {
  content = given;
  ({ variables, responses, runs } = content);
  finished = runs.filter((run) => run.isDone);
  places = new Map(runs.map((run, index) => [run, index + 1]));
}

// Children are added as nodes or as text, never as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function table(header, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const body = element("tbody", {}, ...rows.map((cells) => line("td", cells)));
  return element("table", {}, element("thead", {}, line("th", header)), body);
}

// What stands between backticks, as code.
const coded = (sentence) => sentence.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? element("code", {}, part) : part));

const stateOf = (run) => run.state + (run.suspect ? ", suspect" : "");

// Plotly reads tags in its labels.
const plain = (text) => String(text).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function shown(value, digits = 4) {
  if (typeof value !== "number") return value ?? "";
  return String(Math.abs(value) >= 10 ** digits && Math.abs(value) < 1e9 ? Math.round(value) : Number(value.toPrecision(digits)));
}

// A forecast of the k-th response, with the digits that its results have.
function figure(k, value) {
  const [decimals, least] = responses[k].precision;
  const whole = value ? Math.floor(Math.log10(Math.abs(value))) + 1 : 0;
  return shown(value, Math.min(Math.max(whole + decimals, least), 10));
}

const withInterval = (k, found) => (found ? `${figure(k, found[0])} (${figure(k, found[1])} to ${figure(k, found[2])})` : "");

const percent = (share) => ({ 0: "<1%", 100: ">99%" })[Math.round(100 * share)] ?? `${Math.round(100 * share)}%`;

const extent = (values) => values.reduce(([a, b], x) => [Math.min(a, x), Math.max(b, x)], [Infinity, -Infinity]);

// A quantity that spans more than a factor of 20 gets a log axis.
function axis(title, values = [], log = undefined) {
  const [least, most] = extent(values);
  const isLog = log ?? (least > 0 && most > 20 * least);
  const ticks = isLog ? { type: "log", dtick: most < 3 * least ? "D1" : most < 200 * least ? "D2" : 1, tickformat: "~g", minorloglabels: "complete" } : {};
  const lines = { showline: true, linecolor: "#5d6b79", gridcolor: "#edf0f3", zeroline: false, ticks: "outside" };
  return { title: { text: plain(title), standoff: 6 }, automargin: true, exponentformat: "e", tickangle: 0, ...lines, ...ticks };
}

// Runs are counted in whole steps of 1, 2 or 5 times a power of ten.
function runAxis(title) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(runs.length / 6)));
  const dtick = power * [1, 2, 5, 10].find((step) => 6 * power * step >= runs.length);
  return { ...axis(title), tick0: 0, dtick, tickformat: "d" };
}

// A limit far from everything shown would squeeze the plot, and is left out.
function limitLines(direction, response, values) {
  const [least, most] = extent(values);
  const along = direction === "x" ? "y" : "x";
  const lines = [...response.limits.map((limit) => [limit, RED, "dash"]), [response.target, BLUE, "dot"]];
  return lines
    .filter(([limit]) => limit !== null && limit >= 2 * least - most && limit <= 2 * most - least)
    .map(([limit, color, dash]) => ({
      type: "line",
      line: { color, dash, width: 1.2 },
      [`${direction}0`]: limit,
      [`${direction}1`]: limit,
      [`${along}ref`]: "paper",
      [`${along}0`]: 0,
      [`${along}1`]: 1,
    }));
}

function plotAreas(parent, count) {
  const areas = Array.from({ length: count }, () => element("div", { className: "plot" }));
  parent.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  parent.replaceChildren(...areas); // all first, so that each is drawn at its final width
  return areas;
}

function draw(area, traces, layout) {
  const style = { height: 340, margin: { l: 55, r: 12, t: 10, b: 45 }, showlegend: false, hovermode: "closest", font: { family: "system-ui, sans-serif", color: "#1c2630" } };
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a swipe must scroll
  Plotly.react(area, traces, { ...style, dragmode, ...layout }, { displayModeBar: false, doubleClick: "reset+autosize", showTips: false });
}

// A menu of the responses, starting at the first goal. It returns a way to ask which is chosen.
function responseMenu(parent, onChange) {
  const menu = element("select", { onchange: onChange }, ...responses.map(({ title }) => element("option", {}, title)));
  menu.selectedIndex = Math.max(0, responses.findIndex(({ goal }) => goal));
  parent.append(element("label", {}, "Show ", menu));
  return () => menu.selectedIndex;
}

const MARKS = {
  "breaks a limit": { color: GREY, symbol: "x-thin-open", size: 8, key: "✕" },
  "not eligible": { color: GREY, symbol: "circle-open", size: 8, key: "○" },
  feasible: { color: GREY, size: 8, key: "●" },
  front: { color: BLUE, size: 10, key: "●" },
  recommended: { color: ORANGE, symbol: "star", size: 18, line: { color: "#7a4a00", width: 1 }, key: "★" },
  closest: { color: RED, symbol: "star-open", size: 16, line: { width: 2 }, key: "☆" },
};

const markOf = (run) => (Object.hasOwn(MARKS, run.state) ? run.state : "not eligible");

const MOST_MARKS = 600; // of one kind in a plot: each is an element, and thousands take seconds

function runTraces(some, x, y) {
  return Object.entries(MARKS).map(([state, { key, ...marker }]) => {
    const all = some.filter((run) => markOf(run) === state);
    const own = all.filter((_, index) => index % Math.ceil(all.length / MOST_MARKS) === 0);
    const size = some.length > 300 && marker.size < 16 ? marker.size / 2 : marker.size;
    const hovertext = own.map((run) => plain(`run ${run.id}: ${stateOf(run)}`));
    const customdata = own.map((run) => places.get(run) - 1);
    return { name: state, mode: "markers", marker: { ...marker, size }, x: own.map(x), y: own.map(y), hovertext, hoverinfo: "text+x+y", customdata, cliponaxis: false };
  });
}

// A browser lays a page out anew for paper, but tells the plots nothing.
const refit = () => document.querySelectorAll(".js-plotly-plot").forEach((area) => Plotly.relayout(area, { width: area.clientWidth }));
matchMedia("print").addEventListener("change", refit);
addEventListener("resize", refit);
