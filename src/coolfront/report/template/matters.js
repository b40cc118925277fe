function showEffects(parent, effects) {
  const rows = variables.map(({ title }, j) => [title, ...effects.map((shares) => `${Math.round(100 * shares[j])} %`)]);
  const made = table(["", ...responses.map(({ title }) => title)], rows);
  [...made.tBodies[0].rows].forEach((row, j) => {
    effects.forEach((shares, k) => row.cells[k + 1].style.setProperty("--share", `${Math.min(95, 95 * shares[j])}%`));
  });
  parent.append(made);
}

function setUpMaps(section, { axes, stops: [x, y], layers }) {
  const chosen = responseMenu(section.querySelector(".choice"), update);
  const areas = plotAreas(section.querySelector(".plots"), layers.length);

  function update() {
    const k = chosen();
    const all = layers.flatMap(({ values }) => values[k].flat()).filter((value) => value !== null);
    const isLog = Math.min(...all) > 0 && Math.max(...all) > 20 * Math.min(...all);
    const scaled = (value) => (isLog && value !== null ? Math.log10(value) : value);
    const [zmin, zmax] = [scaled(Math.min(...all)), scaled(Math.max(...all))];
    const marks = [0.05, 0.275, 0.5, 0.725, 0.95].map((share) => zmin + share * (zmax - zmin));
    const ticks = isLog ? { tickvals: marks, ticktext: marks.map((mark) => shown(10 ** mark, 2)) } : {};
    layers.forEach(({ title, level, values, margin }, n) => {
      const field = { type: "contour", x, y, z: values[k].map((row) => row.map(scaled)), zmin, zmax, ncontours: 16, line: { width: 0.3 } };
      const colours = { colorscale: [[0, "#f4faf3"], [0.5, "#8fcba3"], [1, "#1d6b48"]], colorbar: { thickness: 10, outlinewidth: 0, ...ticks } };
      const hover = { text: values[k].map((row) => row.map((value) => figure(k, value))), hoverinfo: "text+x+y" };
      const beyond = { type: "contour", x, y, z: margin, contours: { type: "constraint", operation: ">", value: 0 }, fillcolor: "rgba(225, 225, 230, 0.72)", line: { color: RED, dash: "dash", width: 1.2 }, hoverinfo: "skip" };
      const own = finished.filter((run) => variables.every(({ name }, j) => !Object.hasOwn(level, name) || run.design[j] === level[name])).slice(-500);
      const [across, up] = [x, y].map((values, side) => {
        const { title, log } = variables[axes[side]];
        return { ...axis(title, values, log), range: [values[0], values.at(-1)].map((end) => (log ? Math.log10(end) : end)) };
      });
      const inside = own.filter((run) => [x, y].every((values, side) => run.design[axes[side]] >= values[0] && run.design[axes[side]] <= values.at(-1)));
      draw(areas[n], [{ ...field, ...colours, ...hover }, beyond, ...runTraces(inside, (run) => run.design[axes[0]], (run) => run.design[axes[1]])], {
        title: { text: plain(title), font: { size: 13 } },
        margin: { l: 55, r: 12, t: 32, b: 45 },
        xaxis: across,
        yaxis: up,
      });
    });
  }

  update();
}
