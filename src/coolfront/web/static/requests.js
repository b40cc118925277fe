const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const UNREACHABLE = "The page has lost its server. No run is lost. Type `coolfront open` again, and use the address that it prints.";

// It throws a refusal: its `error`, and maybe the `keys` of a field with the `reason`.
async function reach(path, query = {}, options = {}) {
  const reply = await fetch(`/${path}?${new URLSearchParams({ ...query, token })}`, options).catch(() => null);
  if (reply?.ok) return reply;
  if (!reply || reply.status === 403) throw { error: UNREACHABLE, isLost: true };
  throw { status: reply.status, ...(await reply.json().catch(() => ({ error: "coolfront met an error of its own. Its terminal shows the cause." }))) };
}

const get = async (path, query) => (await reach(path, query)).json();
const post = async (path, body = {}) => (await reach(path, {}, { method: "POST", body: JSON.stringify(body) })).json();

function notify(text = "") {
  byId("notice").replaceChildren(element("span", {}, ...coded(text)), button("Close", () => notify()));
  byId("notice").hidden = !text;
}

// A button that waits for its action, and tells of a refusal.
function button(label, action, properties = {}) {
  async function onclick() {
    made.disabled = true;
    try {
      await action();
    } catch (refusal) {
      if (refusal instanceof Error) throw refusal;
      notify(refusal.error);
    } finally {
      made.disabled = false;
    }
  }
  const made = element("button", { type: "button", onclick, ...properties }, label);
  return made;
}

async function download(name, path = name) {
  const href = URL.createObjectURL(await (await reach(path, { name })).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const menuOf = (options, value) => Object.assign(element("select", {}, ...options.map(([key, label]) => new Option(label, key))), { value: value ?? "" });
const goalMenu = (goal) => menuOf([["", "none"], ["min", "min"], ["max", "max"]], goal);
const textBox = (value) => element("input", { type: "text", value: value ?? "", autocomplete: "off", spellcheck: false });

// A control under its label. `name` tells it from the others of that label, for a screen reader.
function labelled(label, control, name = label) {
  control.ariaLabel = name;
  return element("label", {}, element("span", {}, label), control);
}

// The message of a refused value, in the `.message` of the group that holds its control.
function complain(control, text = "") {
  const group = control.closest(".group");
  group.querySelectorAll("[aria-invalid]").forEach((other) => (other.ariaInvalid = null));
  control.ariaInvalid = text ? "true" : null;
  group.querySelector(".message").replaceChildren(...coded(text.charAt(0).toUpperCase() + text.slice(1)));
}

const group = (title, ...parts) => element("div", { className: "group" }, element("b", {}, title), ...parts, element("p", { className: "message", role: "alert" }));
const row = (...parts) => element("div", { className: "row" }, ...parts);

const confirmed = async (question, yes) => (await ask([element("p", {}, question)], [yes, "Cancel"])) === 0;

// The place of the button that was pressed; -1 if the dialog was closed.
function ask(parts, labels) {
  const dialog = byId("dialog");
  return new Promise((resolve) => {
    dialog.replaceChildren(...parts, row(...labels.map((label, n) => button(label, () => (resolve(n), dialog.close())))));
    dialog.onclose = () => resolve(-1);
    dialog.showModal();
  });
}
