// The forms that a person sends: each turn, and the closing question. They keep their drafts in this tab.
"use strict";

const KEPT = "This is what you were writing when your time ran out. Nobody has seen it.";

/** A form that sends itself once, and says what went wrong. It stays disabled until the page moves on. */
function sending(send, ...contents) {
  const problem = h("p.problem", { role: "alert", tabindex: -1 });
  const fields = h("fieldset", contents);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (fields.disabled) return;
    try {
      const sent = send(event.submitter);
      fields.disabled = true;
      await sent;
    } catch (error) {
      problem.textContent = error.message;
      fields.disabled = false;
      problem.focus({ preventScroll: true }); // Disabling the fields lost the keyboard's place.
      problem.scrollIntoView({ block: "nearest" });
    }
  };
  // The next form can appear between the two taps of a double tap, and the second must not send it.
  const onclick = (event) => event.detail > 1 && event.target.type === "submit" && event.preventDefault();
  return h("form", { onsubmit, onclick }, fields, problem);
}

const draftKey = (game, turn) => `${location.pathname} draft ${game} ${turn}`;
const savedDraft = (key) => JSON.parse(sessionStorage.getItem(key));
const saveDraft = (key, draft) => sessionStorage.setItem(key, JSON.stringify(draft));

/** Builds a form from its last draft, and keeps all of `draft()` at each change, so that a reload changes nothing. */
function drafted(key, build) {
  const { form, draft } = build(savedDraft(key) ?? {});
  for (const type of ["input", "change", "click"]) form.addEventListener(type, () => saveDraft(key, draft()));
  return form;
}

/** Moves words whose time ran out to the next turn that offers the same move, so a whisper never returns as a speech. */
function carryOver(game, { number, decisions }, missedTurns) {
  for (const missed of missedTurns) {
    const unsent = savedDraft(draftKey(game, missed))?.find((each) => each.text);
    const place = decisions.findIndex(({ options }) => options.some(({ name }) => name === unsent?.action));
    if (place < 0 || savedDraft(draftKey(game, number))) continue;
    saveDraft(draftKey(game, number), decisions.map((_, each) => (each === place ? { ...unsent, wasKept: true } : {})));
    sessionStorage.removeItem(draftKey(game, missed));
  }
}

/** One tap for each true claim that the server offers. */
function claimShortcuts({ built }, shortcuts) {
  if (!built.has("claim_role")) return null;
  function claim({ role, night, players, result }) {
    built.get("claim_role").set(role);
    if (night) built.get("claims").add({ night: String(night), players: players.length ? players : undefined, result });
  }
  const words = (each) => (each.night ? `Tell: ${claimWords(each)}` : `Claim my role, ${titled(each.role)}`);
  return h(
    "div.chips",
    shortcuts.map((each) => h("button.chip", { type: "button", onclick: () => claim(each) }, words(each))),
  );
}

/** Passing is a button of its own when the turn has only this decision. The options share a draft, by field name. */
function decisionForm({ task, options }, alone, shortcuts, saved) {
  const offered = options.filter((option) => !(alone && option.name === "pass"));
  const holder = h("div.option");
  let option, fields;
  const draft = () => ({ ...saved, action: option?.name, ...fields?.get() });
  function choose(name) {
    saved = draft();
    option = offered.find((each) => each.name === name);
    fields = fieldsOf(option.fields, saved);
    const claimsFrom = option.fields.findIndex((field) => field.name === "claim_role");
    const nodes = fields.nodes.toSpliced(claimsFrom, 0, claimShortcuts(fields, shortcuts));
    fill(holder, offered.length > 1 && option.about && h("p.note", option.about), nodes);
  }
  const names = offered.map((each) => each.name);
  const chooser = pills("radio", "Your move", names, (event) => choose(event.target.value));
  const first = chooser.inputs.find((input) => input.value === saved.action) ?? chooser.inputs[0];
  if (first) (first.checked = true), choose(first.value);
  return {
    node: h("div.decision", h("p.task", task), notice(saved.wasKept && KEPT), offered.length > 1 && chooser.node, holder),
    move: () => (option ? { action: option.name, ...fields.finished() } : { action: "pass" }),
    draft,
    canPass: offered.length < options.length,
  };
}

function turnForm({ game, listening, turn: { number, decisions, shortcuts, situation, is_bid } }) {
  return drafted(draftKey(game, number), (saved) => {
    const start = (each, place) => saved[place] ?? (listening && each.options[0].name === "bid" ? { level: "0" } : {});
    const parts = decisions.map((each, place) => decisionForm(each, decisions.length === 1, shortcuts, start(each, place)));
    const send = (button) => {
      if (button?.value === "listen") return post("listen", { game, on: true });
      const moves = button?.value === "pass" ? [{ action: "pass" }] : parts.map((part) => part.move());
      return post("move", { game, turn: number, moves });
    };
    const form = sending(
      send,
      h("h2", { tabindex: -1 }, "Your turn"),
      h("p.note.words", situation),
      parts.map((part) => part.node),
      h(
        "div.actions",
        h("button.primary", "Send"),
        parts[0].canPass && h("button", { value: "pass" }, "Pass"),
        is_bid && h("button", { value: "listen" }, "Just listen"),
      ),
    );
    return { form, draft: () => parts.map((part) => part.draft()) };
  });
}

function closingForm({ game, identity }) {
  const others = identity.players.filter((name) => name !== identity.name);
  const questions = [
    about.asks_who_was_evil && { name: "evil", label: "Who do you think was evil?" },
    about.others && { name: "human", label: "Who do you think was a person?" },
  ]
    .filter(Boolean)
    .map((question) => ({ ...question, type: "choices", values: others, most: others.length }));
  return drafted(draftKey(game, "closing"), (saved) => {
    const { nodes, get } = fieldsOf(questions, saved);
    const form = sending(
      () => post("guess", { game, evil: get().evil ?? [], human: get().human ?? [] }),
      h("h2", { tabindex: -1 }, about.asks_who_was_evil ? "Before the roles are shown" : "The game is over"),
      questions.length > 0 && h("p.note", "Pick any number, or none."),
      nodes,
      h("button.primary.wide", questions.length ? "Send my answer" : "Continue"),
    );
    return { form, draft: get };
  });
}
