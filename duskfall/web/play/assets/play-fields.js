// The fields of a move. They are built from what the decision offers, and know no game.
// Each field is {node, get(), set(value)}. `get` gives what it holds, however unfinished, or undefined if it is empty.
"use strict";

const LABELS = {
  text: "Your words",
  to: "To",
  target: "Player",
  targets: "Players",
  choice: "Your answer",
  level: "Your bid",
  claim_role: "Role that you claim",
  claim_one_of: "Or say that you are one of these",
  claims: "Reports and accusations",
  test: "Test (at least, if none)",
  n: "Number (1, if none)",
  negate: "Say that this is false",
  join: "Join to the clause before with",
};
/** For a list of records: the button that adds one, and what a blank one says. */
const RECORDS = {
  claims: ["Add a report or accusation", "To report, pick a night and what you learned or whom you chose. To accuse, pick only a player and what they are."],
  statement: ["Add a clause", "Pick who, and what they are. With no players, it is about everyone."],
  guesses: ["Add a guess", "Pick a player and a role."],
};
const labelOf = ({ name, label }) => label ?? LABELS[name] ?? titled(name.replace(/^claim_/, ""));

let groups = 0;

function pills(type, legend, values, onchange) {
  const name = `group${groups++}`;
  const inputs = values.map((value) => h("input", { type, name, value, onchange }));
  const labels = inputs.map((input) => h("label.pill", input, h("span", titled(input.value))));
  return { inputs, node: h("fieldset.pills", h("legend", legend), labels) };
}

function choiceField(field) {
  if (field.optional || field.compact) {
    const options = ["", ...field.values].map((value) => h("option", { value }, value ? titled(value) : "None"));
    const select = h("select", { "aria-label": labelOf(field) }, options);
    const node = h("label.field", h("span", labelOf(field)), select);
    return { node, get: () => select.value || undefined, set: (value) => (select.value = value ?? "") };
  }
  const { inputs, node } = pills("radio", labelOf(field), field.values);
  const set = (value) => inputs.forEach((input) => (input.checked = inputs.length === 1 || input.value === value));
  return { node, get: () => inputs.find((input) => input.checked)?.value, set };
}

function choicesField(field) {
  let picked = []; // in the order of the taps, since an ability may act on them in turn
  const numbered = field.most > 1 && field.fewest === field.most;
  function set(values = []) {
    picked = values.filter((value) => field.values.includes(value));
    for (const input of inputs) {
      input.checked = picked.includes(input.value);
      input.disabled = !input.checked && picked.length >= field.most;
      input.nextSibling.dataset.place = numbered && input.checked ? picked.indexOf(input.value) + 1 : "";
    }
  }
  const toggle = ({ target: { checked, value } }) => set(checked ? [...picked, value] : picked.filter((each) => each !== value));
  const count = field.fewest === field.most ? field.most : `up to ${field.most}`;
  const legend = field.label ?? `${labelOf(field)} (pick ${count})`;
  const { inputs, node } = pills("checkbox", legend, field.values, toggle);
  const folded = field.name === "claim_one_of" && h("details", h("summary", labelOf(field)), node);
  return { node: folded || node, get: () => (picked.length ? picked : undefined), set };
}

function textField(field) {
  const counter = h("small");
  let isCounting = false;
  // The server counts, one request at a time, since a long word or a script with no spaces counts as several.
  async function oninput() {
    if (isCounting) return;
    isCounting = true;
    const text = box.value;
    const answer = text ? await post("words", { text }).then((response) => response.json()).catch(() => null) : { words: 0 };
    isCounting = false;
    if (box.value !== text) return oninput();
    counter.textContent = answer ? `${answer.words} of ${field.max_words} words` : `Up to ${field.max_words} words`;
    counter.classList.toggle("over", answer?.words > field.max_words);
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && box.form.requestSubmit();
  const box = h("textarea", { rows: 3, maxlength: 20000, "aria-label": labelOf(field), oninput, onkeydown });
  return {
    node: h("label.field", h("span.spread", labelOf(field), h("span.clock"), counter), box),
    get: () => box.value.trim() || undefined,
    set: (value = "") => ((box.value = value), oninput()),
  };
}

function recordsField(field) {
  const [rows, list] = [new Set(), h("div")];
  const [addText, blankText] = RECORDS[field.name] ?? ["Add one", "Nothing picked"];
  const words = field.name === "claims" ? claimWords : recordWords;
  const specs = field.fields.map((spec) => ({ ...spec, compact: true }));
  const fits = () => (adder.disabled = rows.size >= field.most);
  function add(values) {
    if (rows.size >= field.most) return;
    const row = fieldsOf(specs, values);
    const remove = () => (rows.delete(row), node.remove(), fits(), adder.focus());
    const blank = !Object.keys(values).length;
    const node = h(
      "details.record-row",
      { open: blank, onchange: () => (node.firstChild.textContent = words(row.get())) },
      h("summary", blank ? blankText : words(values)),
      row.nodes,
      h("button", { type: "button", onclick: remove }, "Remove"),
    );
    rows.add(row);
    list.append(node);
    fits();
  }
  const addBlank = () => (add({}), list.lastChild.querySelector("summary").focus());
  const adder = h("button", { type: "button", onclick: addBlank }, addText);
  const get = () => (rows.size ? [...rows].map((row) => row.get()) : undefined);
  const set = (values = field.optional ? [] : [{}]) => (rows.clear(), fill(list), values.forEach(add));
  const addOnce = (values) => get()?.some((each) => words(each) === words(values)) || add(values);
  return { node: h("div.records", list, adder), get, set, add: addOnce, check: () => rows.forEach((row) => row.finished()) };
}

const recordWords = (values) =>
  Object.entries(values)
    .flatMap(([name, value]) => (value ? `${titled(name)}: ${[value].flat().map(titled).join(", ")}` : []))
    .join(" · ") || "Nothing picked";

const claimWords = ({ night, players, result }) =>
  [night && `Night ${night}`, players?.toSorted().join(" and "), result && titled(result)].filter(Boolean).join(", ") ||
  "Nothing picked";

const FIELDS = { choice: choiceField, choices: choicesField, text: textField, records: recordsField };

/** The fields, holding these values to begin with. `finished` is `get`, but throws if one that is needed is empty. */
function fieldsOf(specs, values) {
  const built = new Map(specs.map((spec) => [spec.name, FIELDS[spec.type](spec)]));
  built.forEach((field, name) => field.set(values[name]));
  const hint = (spec) => (spec.type === "choice" || (spec.type === "records" && !spec.optional)) && spec.about && h("p.note", spec.about);
  const get = () => Object.fromEntries(specs.map(({ name }) => [name, built.get(name).get()]));
  function finished() {
    const held = get();
    const missing = specs.find(({ name, optional, fewest }) => (held[name] ? held[name].length < fewest : !optional));
    if (missing) throw new Error(`Fill in “${labelOf(missing)}” first.`);
    built.forEach((field) => field.check?.());
    return held;
  }
  return { built, nodes: specs.map((spec) => [built.get(spec.name).node, hint(spec)]), get, finished };
}
