const ROLES = [["variable", "variable"], ["constant", "constant"], ["response", "response"], ["label", "run's name"], ["unused", "not used"]];

// Where a table is dropped or chosen.
function dropZone(invitation) {
  const [sheet, encoding] = [textBox(), textBox()];
  const chooser = element("input", { type: "file", ariaLabel: "Choose a table", onchange: () => take(chooser.files[0]) });
  const zone = group(invitation, chooser, element("details", {}, element("summary", {}, "Sheet and encoding"), row(labelled("sheet of a workbook", sheet), labelled("encoding, such as shift_jis", encoding))));
  zone.classList.add("drop");
  zone.take = take;

  async function take(file, more = {}) {
    if (!file) return;
    complain(chooser);
    zone.classList.add("busy");
    try {
      // A browser reports a refusal as a lost connection if it comes during the upload.
      if (file.size > 50e6) throw { error: `${file.name} is too large: it has more than 50 MB.` };
      const reply = await reach("table", { name: file.name, sheet: sheet.value.trim(), encoding: encoding.value.trim(), ...more }, { method: "POST", body: file });
      notify((await reply.json()).said);
      await refresh();
    } catch (refusal) {
      const needsMore = /--(sheet|encoding)/.test(refusal.error);
      zone.querySelector("details").open ||= needsMore;
      if (refusal.overlaps === undefined) return complain(chooser, refusal.error + (needsMore ? " Here, type that into its box above, and drop the file again." : ""));
      const answer = await ask([element("p", {}, refusal.error)], ["Replace that table", "Add to it", "Cancel"]);
      if ([0, 1].includes(answer)) await take(file, { replacing: answer ? -1 : refusal.overlaps });
    } finally {
      zone.classList.remove("busy");
      chooser.value = "";
    }
  }

  return zone;
}

// A file that misses the zone must not take the page's place.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const zone = document.querySelector(":is(#start, #study):not([hidden]) .drop");
  if (event.dataTransfer.files.length > 1) return notify("Drop one table at a time.");
  zone?.scrollIntoView({ block: "nearest" });
  zone?.take(event.dataTransfer.files[0]);
});

function columnEditor({ name, cells, role, unit, doubt, why }) {
  const controls = { role: menuOf(ROLES, role), unit: textBox(unit), goal: goalMenu(), min: textBox(), max: textBox() };
  const titles = { role: "role", unit: "unit", goal: "goal", min: "at least", max: "at most" };
  const labels = Object.fromEntries(Object.entries(controls).map(([key, control]) => [key, labelled(titles[key], control, `${titles[key]} of ${name}`)]));
  const made = group(name, element("span", { className: "quiet cells" }, cells.join(", ") + (why ? ` (${why})` : "")), row(...Object.values(labels)), doubt ? element("p", { className: "caution" }, `Check this. ${doubt}`) : "");
  made.classList.toggle("doubtful", Boolean(doubt));
  controls.role.onchange = () => {
    ["goal", "min", "max"].forEach((key) => (labels[key].hidden = controls.role.value !== "response"));
    labels.unit.hidden = ["label", "unused"].includes(controls.role.value);
  };
  controls.role.onchange();
  return { made, controls };
}

function draftForm({ key, summary, columns }, file) {
  const editors = columns.map(columnEditor);
  const problem = element("p", { className: "message", role: "alert" });

  async function create() {
    editors.forEach(({ controls }) => complain(controls.role));
    problem.replaceChildren();
    try {
      const values = editors.map(({ controls }) => Object.fromEntries(Object.entries(controls).map(([key, { value }]) => [key, value])));
      notify((await post("study", { table: key, columns: values })).warnings.join(" "));
    } catch (refusal) {
      const control = editors[refusal.keys?.[0]]?.controls[refusal.keys[1]];
      if (!control) return problem.replaceChildren(...coded(refusal.error));
      complain(control, refusal.reason);
      return control.focus();
    }
    await refresh();
  }

  return [
    element("h2", {}, summary),
    element("p", { className: "quiet" }, "A variable is what you choose for a run, and a response is what the run returns. Check the roles, then give the responses goals and limits."),
    element("div", { className: "columns" }, ...editors.map(({ made }) => made)),
    element("p", {}, button("Get the verdict", create, { className: "primary" }), ` This writes ${file}. Your table is never changed.`),
    problem,
  ];
}

function showStart({ draft, file, folder }) {
  byId("start").replaceChildren(
    element("h1", {}, "A new study"),
    element("p", { className: "quiet" }, `It will be kept in ${folder}.`),
    dropZone(draft ? "Drop another table, to start from that one" : "Drop a table of runs here: an export from Fluent, Workbench, COMSOL or Excel"),
    ...(draft ? draftForm(draft, file) : []),
  );
}
