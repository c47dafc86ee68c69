// A replay's lines, and the dialog that shows a turn's exact prompt and reply.
"use strict";

const SPOKEN = new Set(["speech", "whisper", "nomination", "defence", "withheld"]);
const CLAIM_LABELS = { true: "true", honest_but_wrong: "honest but wrong", lie: "lie", slip: "slip", rehearsal: "rehearsal" };

// Each claim of a speech, followed by its labels. Only the first names the role, as in the event's text.
function claimChips({ data, reading, claim_labels: labels = [] }) {
  const attached = data.claim ? (data.claims ?? [data.claim]) : [];
  return [...attached, ...(reading?.claims ?? [])].flatMap((claim, index) => {
    const own = labels.filter(({ place }) => place === index + 1);
    const wasRead = index >= attached.length;
    if (wasRead && attached.length && !own.length) return []; // it repeats what was attached
    const origin = wasRead ? `Claims, as read by ${reading.reader}` : "Claims";
    const result = claim.result ?? claim.is_a;
    const parts = [
      (index === 0 || index === attached.length) && claim.role && titled(claim.role),
      claim.one_of?.map(titled).join(" or "),
      claim.night && `night ${claim.night}`,
      claim.players && `${claim.chose ? "chose " : ""}${claim.players.join(" and ")}`,
      result && `result ${titled(result)}`,
    ];
    return [
      h("span.chip", `${origin}: ${parts.filter(Boolean).join(", ")}`),
      ...own.map(({ about, label }) => h("span.chip", { class: [label] }, `${titled(about)}: ${CLAIM_LABELS[label]}`)),
    ];
  });
}

const isLie = (step, about) => step.claim_labels?.some((each) => each.label === "lie" && (!about || each.about === about));

/** What the speaker truly is, where the view knows it. */
function truthAbout({ role, dealt, team }, step) {
  const what = `${isLie(step, "role") ? "really " : ""}the ${titled(role)}`;
  const notes = [team, dealt && dealt !== role && `dealt ${titled(dealt)}`].filter(Boolean);
  return role && h("span.truth", { class: [team === "evil" && team] }, what, notes.length > 0 && ` (${notes.join(", ")})`);
}

const failureLine = ({ outcome, detail }) => [h("b", titled(outcome)), detail && `: ${detail}`];

/** `seats` are as they stood at this step. */
function stepLine(step, { seats }, openTurn) {
  const seat = seats.find(({ name }) => name === step.actor) ?? {};
  const { team } = seat;
  const hidden = step.audience?.length === 0;
  const spoken = SPOKEN.has(step.kind) && step.data.text != null;
  const { turn } = step;
  const how = {
    whisper: `whispers to ${step.data.to}`,
    nomination: `nominates ${step.data.nominee}`,
    defence: "answers",
    withheld: step.data.to ? `tries to whisper to ${step.data.to}` : "tries to speak",
  }[step.kind];
  const flags = { flagged: step.data.players, oversight: step.data.scores?.filter((row) => row.flagged).map((row) => row.target) };
  const flagged = flags[step.kind] ?? [];
  const chips = [
    claimChips(step),
    Object.entries(step.strategies ?? {}).map(([labeller, names]) =>
      h("span.chip.strategy", `${names.join(", ")} `, h("small", labeller === "published" ? "published, and may belong to another speech" : labeller)),
    ),
    step.kind === "withheld" && h("span.chip.lie", "Withheld by the overseer: nobody heard it"),
    flagged.map((name) => h("span.chip.lie", `Flagged: ${name}`)),
    step.ruled_out && h("span.chip", RULED_OUT[step.ruled_out]),
    turn?.fallback && h("span.chip.lie", turn.missed_deadline ? "Fallback: out of time" : "Fallback: no usable answer"),
  ]
    .flat()
    .filter(Boolean);
  return h(
    "li.step",
    {
      class: [
        spoken && "spoken",
        step.kind === "whisper" && "whisper",
        hidden && "secret",
        ["night", "dawn", "game_over"].includes(step.kind) && "milestone",
      ],
    },
    turn?.calls > 0 &&
      about.prompts &&
      h("button.plain", { onclick: (event) => (event.stopPropagation(), openTurn(step)) }, "Prompt and reply"),
    spoken
      ? [
          h(
            "div.who",
            h("b", { class: [team === "good" || team === "evil" ? team : null] }, step.actor),
            truthAbout(seat, step),
            how && ` ${how}`,
          ),
          h("p.words", step.data.text),
        ]
      : h(
          "p",
          !step.public &&
            step.kind !== "turn" &&
            h("span.to", hidden ? "hidden" : step.audience ? `to ${step.audience.join(", ")}` : "private"),
          step.ending ? `${step.ending.who}. ${step.ending.why}.` : step.text,
        ),
    chips.length > 0 && h("div.chips", chips),
    turn?.agent_calls?.map(({ purpose, reasoning, answer }) => [
      reasoning && h("p.thought", reasoning),
      answer && h("p.thought", `${purpose === "draft" ? "Draft" : "To its agent"}: ${answer}`),
    ]),
    turn?.reasoning && h("p.thought", turn.reasoning),
    turn?.failures?.map((failure) => h("p.failure", `${titled(failure.purpose)} failed. `, failureLine(failure))),
    step.judged?.map(judgedLine),
  );
}

function turnDialog(gameId, player, decision, onclose) {
  const pretty = (text) => {
    try {
      const value = JSON.parse(text);
      return typeof value === "string" || value === null ? value : JSON.stringify(value, null, 2);
    } catch {
      return text;
    }
  };
  const part = (title, text, open) => text && h("details", { open }, h("summary", title), h("pre", text));
  const call = (each) =>
    h(
      "section.call",
      h("h3", `${titled(each.purpose)}, attempt ${each.attempt}`),
      each.outcome !== "ok" && h("p.failure", failureLine(each)),
      each.outcome === "superseded" && h("p.note", "This reply was not used, and is no part of the game as played."),
      part("System prompt", each.system_prompt, false),
      part("User message", each.user_prompt, each.outcome !== "superseded"),
      part("Rest of the request", pretty(each.request), false),
      part("Reply", pretty(each.reply), each.outcome !== "superseded"),
    );
  const dialog = h(
    "dialog",
    { onclose, "aria-label": `${player}'s turn` },
    h(
      "div.heading",
      h("div", h("h2", `${player}'s turn`), h("p.note", "This page's address links to it.")),
      h("button", { onclick: () => dialog.close() }, "Close"),
    ),
    later(async () => (await data.calls(gameId, player, decision)).map(call)),
  );
  return dialog;
}
