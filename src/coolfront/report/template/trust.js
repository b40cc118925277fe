function drawTrackRecord(parent) {
  const foretold = (k) => finished.filter((run) => run.forecast?.[k] && run.results[k] !== null);
  const tracked = responses.flatMap(({ fitted }, k) => (fitted && foretold(k).length ? [k] : []));
  plotAreas(parent, tracked.length).forEach((area, n) => {
    const [k, some] = [tracked[n], foretold(tracked[n])];
    const [x, found, results] = [some.map((run) => places.get(run)), some.map((run) => run.forecast[k]), some.map((run) => run.results[k])];
    const bars = { array: found.map((f) => f[2] - f[0]), arrayminus: found.map((f) => f[0] - f[1]), color: GREEN, thickness: 1.2, width: 3 };
    const colours = results.map((result, row) => (found[row][1] <= result && result <= found[row][2] ? BLUE : RED));
    const hovertext = some.map((run, row) => plain(`run ${run.id}: ${some[row].shown[k]}, forecast ${withInterval(k, found[row])}`));
    const misses = results.map((result, row) => result - found[row][0]);
    const traces = [
      { name: "forecast", x, y: x.map(() => 0), mode: "markers", marker: { size: 1, color: GREEN }, error_y: bars, hoverinfo: "skip" },
      { name: "miss", x, y: misses, mode: "markers", marker: { color: colours, size: some.length > 60 ? 3 : 6 }, hovertext, hoverinfo: "text" },
    ];
    // The first intervals are many times wider than any miss, and run off the plot.
    const typical = bars.array.toSorted((a, b) => a - b)[Math.floor(0.7 * some.length)];
    const reach = 1.15 * Math.max(typical, extent(misses.map(Math.abs))[1]);
    const yaxis = { ...axis("result − forecast"), range: [-reach, reach], zeroline: true, zerolinecolor: GREY };
    const title = { text: plain(responses[k].title), font: { size: 13 } };
    draw(area, traces, { height: 260, title, margin: { l: 55, r: 12, t: 32, b: 45 }, xaxis: runAxis("run, in the order made"), yaxis });
  });
}

function drawGrowth(parent, steps) {
  const points = [...steps, [runs.length, steps.at(-1)[1]]];
  const trace = { x: points.map(([place]) => place), y: points.map(([, share]) => share), mode: "lines", line: { shape: "hv", color: BLUE }, hoverinfo: "x+y", cliponaxis: false };
  const yaxis = { ...axis("share of today's hypervolume"), range: [0, 1.05], tickformat: ".0%" };
  draw(plotAreas(parent, 1)[0], [trace], { height: 260, xaxis: { ...runAxis("runs"), rangemode: "tozero" }, yaxis });
}
