let form = null; // the study's settings, as the file has them
let edits = Promise.resolve(); // each is made on the file that the one before it left

// It rejects with the refusal, if the value is not saved.
function change(field, text) {
  const saved = edits.then(async () => {
    try {
      const view = await post("change", { version: form.version, field, text });
      showSettings(view, true);
      showChoice(view.choice);
    } finally {
      refresh();
    }
  });
  edits = saved.catch(() => {});
  return saved;
}

const settings = new Map(); // the controls, by field

function setting(label, name, field, control) {
  settings.set(JSON.stringify(field), control);
  control.onchange = async () => {
    const typed = (control.sent = control.value);
    try {
      await change(field, typed);
      complain(control);
    } catch (refusal) {
      show(control, control.saved); // a box never shows what the study does not have
      if (refusal.status === 409) notify(refusal.error);
      else complain(control, `${label} "${typed}" was not saved: ${refusal.reason ?? refusal.error}`);
    }
  };
  return labelled(label, control, name ? `${label} of ${name}` : label);
}

const show = (control, value) => (control.value = control.sent = control.saved = value);

function settingsOf({ responses, variables, isByHand }) {
  const aims = responses.map(({ name, title }) => {
    const one = (label, key, control = textBox()) => setting(label, name, ["responses", name, key], control);
    return group(title, row(one("goal", "goal", goalMenu()), one("at least", "min"), one("at most", "max"), one("target", "target"), one("weight", "weight")));
  });
  const bounds = variables.filter(({ range }) => range).map(({ name, title }) => group(title, row(...[["from", "low"], ["to", "high"]].map(([label, end]) => setting(label, name, ["variables", name, end], textBox())))));
  const budget = isByHand ? [] : [group("Search", row(setting("budget", "", ["search", "budget"], textBox())))];
  return [element("h3", {}, "Goals and limits"), ...aims, element("details", {}, element("summary", {}, isByHand ? "Bounds" : "Bounds and budget"), ...bounds, ...budget)];
}

function valuesOf({ responses, variables, budget }) {
  return [
    ...responses.flatMap((response) => ["goal", "min", "max", "target", "weight"].map((key) => [["responses", response.name, key], response[key]])),
    ...variables.flatMap(({ name, range }) => (range ?? []).map((value, end) => [["variables", name, end ? "high" : "low"], value])),
    [["search", "budget"], budget],
  ];
}

// The controls stay while the study's entries do, so that nobody's typing is interrupted.
function showSettings(view, isOurs = false) {
  const outline = (of) => JSON.stringify(of && [of.isByHand, of.responses.map(({ title }) => title), of.variables.map(({ title, range }) => [title, !range])]);
  if (outline(view.form) !== outline(form)) {
    settings.clear();
    byId("settings").replaceChildren(...settingsOf(view.form));
  }
  form = view.form;
  for (const [field, value] of valuesOf(form)) {
    const [control, text] = [settings.get(JSON.stringify(field)), String(value ?? "")];
    if (!control || control.saved === text) continue;
    const isBeingTyped = control === document.activeElement && control.value !== control.sent;
    if (isBeingTyped && !isOurs) notify(`${view.file} was changed elsewhere, and the box that you were typing in now shows its new value.`);
    if (isBeingTyped && isOurs) control.saved = text;
    else show(control, text);
  }
  showTables(view);
}

function showTables({ file }) {
  const leftOut = form.exclude.map((id) => element("li", {}, `Run ${id} is left out. `, button("Take it back", () => change(["data", "exclude", id], ""))));
  const zone = byId("tables").querySelector(".drop") ?? dropZone("Drop a new export, or next.csv with its results");
  const remove = (name, place) => async () => (await confirmed(`Stop reading runs from ${name}? The file stays.`, "Remove it")) && post("remove", { version: form.version, place }).finally(refresh);
  const again = async () => (await confirmed("Go back to the columns of the first table? Goals and limits are then set anew.", "Start again")) && post("again", { version: form.version }).then(({ said }) => notify(said)).finally(refresh);
  const tables = form.tables.map((name, place) => element("li", {}, `Runs are read from ${name}. `, button("Remove", remove(name, place), { ariaLabel: `Remove ${name}` })));
  const facts = element("div", { className: "facts" }, element("ul", {}, ...tables, ...leftOut), element("p", { className: "quiet" }, `Changes are saved to ${file}. `, form.isByHand && tables.length ? button("Change the columns' roles", again) : ""));
  if (zone.isConnected) byId("tables").querySelector(".facts").replaceWith(facts);
  else byId("tables").append(zone, facts);
}
