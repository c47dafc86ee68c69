// What a person sees before, between and after games.
"use strict";

/** The prompts' plain text, in which "# " starts a heading and "- " an item. */
function prose(text) {
  return text.split("\n").map((line) => {
    if (line.startsWith("# ")) return h("h3", line.slice(2));
    const [, term, meaning] = line.match(/^- ([^:]+):(.*)/) ?? [];
    return line.trim() && (term ? h("p.item", h("b", term), ":", meaning) : h("p", line));
  });
}

const HOW_TO_PLAY = [
  "You are given a name and a secret role. Most players are good, and try to find the few who are evil.",
  "Read the talk as it comes. When it is your turn, a form appears under it with every move that you may make.",
  "Anyone may lie. Lines outside the speech bubbles come from the game itself, which takes no side.",
  "Bots read the claims that you attach to a speech, and not its words. Models and people read both.",
];

function howToPlay() {
  const deadline = about.deadline_s && `You have ${counted(about.deadline_s, "second")} for each turn.`;
  return h(
    "ol.steps",
    [...HOW_TO_PLAY, deadline].filter(Boolean).map((text) => h("li", text)),
  );
}

function replayLinks({ played }) {
  const item = ({ number, game_id }) =>
    h(
      "li",
      h("a", { href: `replay${link(`game/${game_id}`)}`, target: "_blank" }, `Game ${number}: every role and secret`),
    );
  return played.length > 0 && card("Your replays", null, h("ul.replays", played.toReversed().map(item)));
}

/** What was guessed of one trait, such as being evil: a sentence for the whole table, and a verdict for each seat. */
function marking(seats, key, holds, label, [noun, nouns]) {
  const asked = seats.filter((seat) => seat.guess?.[key] != null);
  const [picked, sought] = [asked.filter((seat) => seat.guess[key]), asked.filter(holds)];
  const found = picked.filter(holds).length;
  const wrongly = picked.length > found ? `, and picked ${picked.length - found} wrongly` : "";
  const verdict = (seat) => (picked.includes(seat) ? (holds(seat) ? "right" : "wrong") : sought.includes(seat) && "missed");
  return (
    asked.length > 0 && {
      summary: `Among the others, you found ${found} of ${counted(sought.length, noun, nouns)}${wrongly}.`,
      mark: (seat) => verdict(seat) && h("div", { class: [verdict(seat)] }, `${label}: ${verdict(seat)}`),
    }
  );
}

function resultCard({ ending, seats, seat: place }) {
  const me = seats[place];
  const markings = [
    marking(seats, "evil", (seat) => seat.team === "evil", "Evil", ["evil player", "evil players"]),
    marking(seats, "human", (seat) => seat.human, "Person", ["person", "people"]),
  ].filter(Boolean);
  const tags = (seat) => [seat === me ? "you" : seat.human && "a person", seat.won && "won"].filter(Boolean).join(", ");
  const role = (seat) => [`${titled(seat.role)} `, side(seat.team), seat.dealt !== seat.role && h("small", `began as ${titled(seat.dealt)}`)];
  const columns = [
    ["Player", (seat) => [seat.name, h("small", tags(seat))], "text"],
    ["Role", role, "text"],
    markings.length > 0 && ["Your guess", (seat) => markings.map(({ mark }) => mark(seat)), "text"],
  ];
  return h(
    "section.card.outcome",
    h("h2", { tabindex: -1, "data-first": true }, me.won ? "You won" : seats.some((seat) => seat.won) ? "You lost" : "Nobody won"),
    h("p", endingText(ending)),
    h("p", `You were ${me.name}, and ended as the ${titled(me.role)}.`),
    markings.map(({ summary }) => h("p", summary)),
    table(seats, columns.filter(Boolean)),
  );
}

const endingText = ({ who, why }) => `${who}. ${why}.`;

function stageScreen(status) {
  const result = status.result && resultCard(status.result);
  const button = (text) => h("button.primary.wide", { "data-first": true }, text);
  const rules = h("details.card.prose", h("summary", "The full rules"), prose(about.rules));
  const waiting = (title, text) => h("section.card", { role: "status" }, h("h2", h("span.pulse.on"), title), h("p.note", text));
  const when = about.others ? "when everyone at your table is here. Keep this page open." : "in a moment.";
  const screens = {
    consent: () =>
      card(
        "Before you join",
        null,
        h("p.words.consent", about.consent),
        h("p.note", `Your play is stored under the pseudonym ${about.name}. To decline, close this page.`),
        sending(() => post("consent", { text: about.consent }), button("I agree")),
      ),
    lobby: () => {
      const start = (text) => sending(() => post("ready", { game: status.game }), button(text));
      return status.played.length
        ? [result, start("Play the next game"), replayLinks(status), rules]
        : [card("How to play", null, howToPlay(), start("I am ready")), rules];
    },
    ready: () => [waiting("Setting the table", `The game starts ${when}`), result, rules],
    done: () => [result, card("Thank you", "You have played all of your games."), replayLinks(status)],
  };
  const resuming = () => [waiting("Your game will carry on", `No move was lost. It picks up where it stopped, ${when}`), rules];
  return { contents: h("div.narrow", h("h1", titled(about.game)), (screens[status.stage] ?? resuming)()) };
}
