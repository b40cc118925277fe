function setUpWhatIf(section, { stops, anchor, slices }) {
  const at = [...anchor];
  let moved = []; // the variables that are off the run, latest first

  const sliceOf = (some) => slices.find(({ of }) => some.every((j) => of.includes(j)));
  const cell = (slice, position) => slice.of.reduce((index, j) => index * stops[j].length + position[j], 0);
  const forecast = (slice, k, position) => slice.intervals[k].map((values) => values[cell(slice, position)]);

  // As many of the moved variables as one slice holds together with this one.
  function companions(j) {
    const kept = [j, ...moved.filter((other) => other !== j)];
    while (!sliceOf(kept)) kept.pop();
    return kept;
  }

  function move(j, stop) {
    at[j] = stop;
    moved = companions(j).filter((other) => at[other] !== anchor[other]);
    update();
  }

  const controls = variables.map(({ title }, j) => {
    const slider = element("input", { type: "range", id: `slider${j}`, min: 0, max: stops[j].length - 1, oninput: () => move(j, Number(slider.value)) });
    return [element("label", { htmlFor: slider.id }, title), slider, element("output")];
  });
  const reset = element("button", { onclick: () => ((moved = []), update()) }, "Reset");
  section.querySelector(".sliders").append(...controls.flat(), reset);
  const chosen = responseMenu(section.querySelector(".choice"), update);
  const areas = plotAreas(section.querySelector(".plots"), Math.min(variables.length, 8));

  function drawCurve(area, j) {
    const [k, kept, { title, log, choices, isRange }] = [chosen(), companions(j), variables[j]];
    const line = stops[j].map((_, stop) => forecast(sliceOf(kept), k, at.with(j, stop)));
    const [x, [value, low, high]] = [stops[j].map((stop) => (choices ? plain(stop) : stop)), [0, 1, 2].map((n) => line.map((found) => found[n]))];
    const bars = { array: line.map((f) => f[2] - f[0]), arrayminus: line.map((f) => f[0] - f[1]), color: GREEN, thickness: 1.2 };
    const curve = isRange
      ? [
          { x: [...x, ...x.toReversed()], y: [...low, ...high.toReversed()], fill: "toself", fillcolor: PALE, mode: "none", hoverinfo: "skip" },
          { x, y: value, mode: "lines", line: { color: GREEN }, hoverinfo: "x+y" },
        ]
      : [{ x, y: value, mode: "markers", marker: { color: GREEN, symbol: "line-ew-open", size: 12 }, error_y: bars, hoverinfo: "x+y" }];
    const here = { x: [x[at[j]]], y: [value[at[j]]], mode: "markers", marker: { color: GREEN, size: 9 }, hoverinfo: "x+y", cliponaxis: false };
    const through = (other) => stops[other][kept.includes(other) ? at[other] : anchor[other]];
    const onLine = finished.filter((run) => run.design.every((x, other) => other === j || x === null || x === through(other)));
    const simulated = runTraces(onLine, (run) => (choices ? plain(run.design[j]) : run.design[j]), (run) => run.results[k]);
    const ticks = choices ? { type: "category" } : isRange ? {} : { tickvals: x };
    draw(area, [...curve, here, ...simulated], {
      height: 230,
      xaxis: { ...axis(title, choices ? [] : x, log), ...ticks },
      yaxis: axis(responses[k].title, value),
      shapes: limitLines("y", responses[k], value),
    });
  }

  function update() {
    anchor.forEach((stop, j) => moved.includes(j) || (at[j] = stop));
    const slice = sliceOf(moved);
    controls.forEach(([, slider, readout], j) => {
      slider.value = at[j];
      slider.disabled = slice.unused[j].includes(cell(slice, at));
      slider.ariaValueText = readout.value = slider.disabled ? "not used" : shown(stops[j][at[j]], 6);
    });
    const here = cell(slice, at);
    const rows = responses.map(({ title }, k) => [title, withInterval(k, forecast(slice, k, at))]);
    if (responses.some(({ limits }) => limits.length)) rows.push([`chance of meeting the limits${slice.share ? ", as drawn" : ""}`, percent(slice.chance[here])]);
    if (slice.share) rows.push(["parts within the limits", percent(slice.share[here])]);
    if (slice.breaking_a_rule.includes(here)) rows.push(["rules", "this design breaks one"]);
    if (slice.extrapolating.includes(here)) rows.push(["take care", "this design is beyond the runs"]);
    section.querySelector(".forecasts").replaceChildren(table(["", "forecast"], rows));
    areas.forEach(drawCurve);
  }

  update();
}
