// The forms for typing results in, by the solve's key. They are kept, with what is typed in them.
const resultForms = new Map();

function resultForm(title, why, names, solve, designControls = []) {
  const titleOf = (name) => form.responses.find((response) => response.name === name).title;
  const boxes = new Map(names.map((name) => [name, textBox()]));
  const made = group(title, element("span", { className: "quiet" }, why), row(...designControls, ...names.map((name) => labelled(titleOf(name), boxes.get(name))), button("Save", () => tell(true)), button("It failed", async () => (await confirmed("Record that this run failed? The search then keeps away from it.", "Record it")) && tell(false))));

  async function tell(hasResults) {
    const results = hasResults ? Object.fromEntries([...boxes].map(([name, { value }]) => [name, value])) : null;
    const [first] = boxes.values();
    try {
      await post("result", { version: form.version, ...solve(), results });
      complain(first);
      made.querySelectorAll("input").forEach((box) => (box.value = ""));
    } catch (refusal) {
      const [part, name] = refusal.keys ?? [];
      const control = part === "design" ? designControls.find((label) => label.variable === name)?.control : boxes.get(name);
      complain(control ?? first, control ? refusal.reason : refusal.error);
    }
    await refresh();
  }

  return made;
}

function ownDesignForm() {
  const controls = form.variables.map(({ name, title, choices }) => Object.assign(labelled(title, choices ? menuOf(choices.map((x) => [x, x]), choices[0]) : textBox()), { variable: name }));
  const condition = form.conditions.length ? menuOf(form.conditions.map((x) => [x, x]), form.conditions[0]) : null;
  const solve = () => ({ solve: Object.fromEntries(controls.map((label) => [label.variable, label.control.value])), condition: condition?.value });
  const names = form.responses.filter(({ isFormula }) => !isFormula).map(({ name }) => name);
  return resultForm("Another design", "any that you have run", names, solve, [...controls, ...(condition ? [labelled("condition", condition)] : [])]);
}

function resultsSection(awaited) {
  const entries = JSON.stringify([form.responses.map(({ title }) => title), form.variables.map(({ title, choices }) => [title, choices]), form.conditions]);
  const kept = (key, make) => resultForms.get(key + entries) ?? resultForms.set(key + entries, make()).get(key + entries);
  const forms = awaited.map(({ key, design, why, responses }) => kept(key, () => resultForm(design, why, responses, () => ({ solve: key }))));
  const section = kept("section", () => element("details", { id: "results", className: "screen" }));
  section.replaceChildren(element("summary", {}, "Type results in"), element("p", { className: "quiet" }, "They are kept in the study's store, and not in your table. To correct one, leave its run out and type it again."), ...forms, kept("own", ownDesignForm));
  return section;
}
