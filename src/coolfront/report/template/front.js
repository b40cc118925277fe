function forecastTraces(x, y) {
  const dots = (name, values, marker) => (values ? [{ name, x: values[x], y: values[y], mode: "markers", marker, hoverinfo: "skip" }] : []);
  const next = content.next.filter((found) => found[x] && found[y]);
  const bars = (k) => ({ array: next.map((f) => f[k][2] - f[k][0]), arrayminus: next.map((f) => f[k][0] - f[k][1]), thickness: 1, color: GREEN });
  return [
    ...dots("forecast feasible", content.cloud, { color: PALE, size: 4 }),
    ...dots("forecast front", content.front, { color: GREEN, size: 3, opacity: 0.45 }),
    { name: "next", mode: "markers", marker: { color: GREEN, symbol: "diamond-open", size: 9 }, hoverinfo: "x+y", x: next.map((f) => f[x][0]), y: next.map((f) => f[y][0]), error_x: bars(x), error_y: bars(y) },
  ];
}

// Each pair of goals; one goal against each limit; or else each response in the order made.
function frontAxes() {
  const having = (test) => responses.flatMap((response, k) => (test(response) ? [k] : []));
  const [goals, limits] = [having((r) => r.goal), having((r) => !r.goal && r.limits.length)];
  if (goals.length > 1) return goals.flatMap((y, n) => goals.slice(n + 1).map((x) => [x, y]));
  if (goals.length) return [[null, goals[0]], ...limits.map((x) => [x, goals[0]])];
  return (limits.length ? limits : having(() => true)).map((y) => [null, y]);
}

// Runs far beyond the limits would squeeze the front into a corner.
function closeUp(k) {
  const feasible = finished.filter((run) => !["breaks a limit", "not eligible"].includes(markOf(run))).map((run) => run.results[k]);
  const all = finished.map((run) => run.results[k]);
  const near = [...feasible, ...content.next.flatMap((found) => found[k]?.[0] ?? [])];
  const [[least, most], [lowest, highest]] = [extent(near), extent(all)];
  if (feasible.length < 3 || highest - lowest < 2.5 * (most - least) || most === least) return axis(responses[k].title, all);
  const made = axis(responses[k].title, near);
  const [from, to] = made.type === "log" ? [least, most].map(Math.log10) : [least, most];
  return { ...made, range: [from - 0.1 * (to - from), to + 0.1 * (to - from)].map((end, side) => end + (side ? highest > most : -(lowest < least)) * 0.25 * (to - from)) };
}

function drawFront(section) {
  const pairs = frontAxes();
  const key = Object.entries(MARKS).filter(([state]) => finished.some((run) => markOf(run) === state));
  if (content.front?.[0].length) key.push(["forecast front", { color: GREEN, key: "⋯" }]);
  if (content.next.length) key.push(["next, forecast", { color: GREEN, key: "◇" }]);
  section.querySelector(".key").replaceChildren(...key.map(([name, mark]) => element("span", {}, element("b", { style: `color: ${mark.color}` }, mark.key), ` ${name}`)));
  plotAreas(section.querySelector(".plots"), pairs.length).forEach((area, n) => {
    const [x, y] = pairs[n];
    const [across, up] = [(run) => (x === null ? places.get(run) : run.results[x]), (run) => run.results[y]];
    const [xs, ys] = [finished.map(across), finished.map(up)];
    const ring = { name: "open", mode: "markers", marker: { symbol: "circle-open", size: 26, color: "#1c2630", line: { width: 2 } }, hoverinfo: "skip", x: [], y: [] };
    draw(area, [ring, ...(x === null ? [] : forecastTraces(x, y)), ...runTraces(finished, across, up).map((trace) => ({ ...trace, cliponaxis: true }))], {
      height: pairs.length > 1 ? 340 : 420,
      xaxis: x === null ? runAxis("run, in the order made") : closeUp(x),
      yaxis: closeUp(y),
      shapes: [...(x === null ? [] : limitLines("x", responses[x], xs)), ...limitLines("y", responses[y], ys)],
    });
    area.mark = (run) => Plotly.restyle(area, { x: [run.isDone ? [across(run)] : []], y: [run.isDone ? [up(run)] : []] }, 0);
    area.on("plotly_click", ({ points: [{ customdata }] }) => customdata === undefined || openRun(runs[customdata]));
  });
}
