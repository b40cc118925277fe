// What a line of A4 holds, in characters of a table's type. Longer sentences wrap.
const [LINE, GUTTER, LONGEST_CELL] = [104, 2, 26];

const breakable = (title) => element("span", {}, ...title.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]));

// The table, cut into as many bands of columns as a page needs. Each repeats the first column.
function onPaper(header, rows, marked = -1) {
  const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0);
  const widths = header.map((title, n) => GUTTER + Math.min(LONGEST_CELL, Math.max(longest(title.split(/\s|(?<=_)/)), longest(rows.map((row) => row[n])))));
  const bands = [[0]];
  widths.slice(1).forEach((width, n) => {
    if (bands.at(-1).reduce((sum, column) => sum + widths[column], width) > LINE) bands.push([0]);
    bands.at(-1).push(n + 1);
  });
  return bands.map((band) => {
    const made = table(band.map((n) => breakable(header[n])), rows.map((row) => band.map((n) => row[n])));
    made.tBodies[0].rows[marked]?.classList.add("recommended");
    return made;
  });
}

function cutWideTables(root) {
  for (const holder of root.querySelectorAll(".scroll:not(.screen, .forecasts, #details *):has(> table)")) {
    const [header, ...rows] = [...holder.firstElementChild.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
    const bands = onPaper(header, rows);
    if (bands.length === 1) continue;
    holder.classList.add("screen");
    holder.after(element("div", { className: "paper" }, ...bands));
  }
}
