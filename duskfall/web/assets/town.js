// The town as a circle of seats. It is worked out from the steps alone, so it knows no more than the view does.
// It reads only the events that all games share. The server turns a game's own events into each step's `changes`.
"use strict";

/** How each kind of change, as engine/onlooker.py defines them, is made. `seats` are those that it concerns. */
const CHANGES = {
  died: (seats) => seats.forEach((seat) => seat.dead || ((seat.dead = true), seat.marks.set("dead", { text: "dead" }))),
  revived: (seats) => seats.forEach((seat) => ((seat.dead = false), seat.marks.delete("dead"))),
  revealed: (seats, { role, team }) =>
    seats.forEach((seat) => Object.assign(seat, { role: role ?? seat.role, team: team ?? seat.team })),
  card: (_, { place, role, team }, town) =>
    town.seats.has(place) ? Object.assign(town.seats.get(place), { role, team }) : town.cards.set(place, { role, team }),
  mark: (seats, mark) =>
    seats.forEach(({ marks }) => marks.set(mark.key, { ...mark, under: mark.stacks && marks.get(mark.key) })),
  unmark: (seats, { key, player }) =>
    seats.forEach(({ marks }) => (player && marks.get(key)?.under ? marks.set(key, marks.get(key).under) : marks.delete(key))),
  nomination: (_, { by, nominee }, town) => (town.nomination = by && { by, nominee, tally: 0 }),
  votes: (_, { tally, needed }, town) => Object.assign(town.nomination ?? {}, { tally, needed }),
};

const TELLS_ROLE = ["role", "role_change", "team_change"];

/** The town after the step at `at`. On the way, `visit` is shown it after each step. */
function townAt(replay, at, visit) {
  const seats = new Map(replay.seats.map((seat) => [seat.name, { ...seat, dealt: seat.role, marks: new Map() }]));
  const town = { seats, cards: new Map(), day: 1, phase: "setup" };
  const one = (name) => (seats.has(name) ? [seats.get(name)] : []);
  const note = (name, facts) => Object.assign(seats.get(name) ?? {}, facts);
  const clearBallots = () => seats.forEach((seat) => (seat.aim = null));
  const omniscient = replay.view === "storyteller";
  for (const step of replay.steps.slice(0, at + 1)) {
    const { kind, actor, data } = step;
    const told = step.audience?.[0] ?? replay.view;
    Object.assign(town, { day: step.day, phase: step.phase, step });
    if (kind === "night") clearBallots();
    else if (TELLS_ROLE.includes(kind) && !omniscient) CHANGES.revealed(one(told), data);
    else if (TELLS_ROLE.includes(kind) && data.role) note(told, { believes: data.role !== seats.get(told)?.role && data.role });
    else if (kind === "game_over") town.over = step;
    else if ((kind === "vote" || kind === "poll") && "target" in data) {
      const ballot = omniscient || step.public ? kind : `own ${kind}`;
      if (town.ballot !== ballot) clearBallots();
      town.ballot = ballot;
      note(actor, { aim: data.target });
    }
    for (const each of step.changes)
      CHANGES[each.change](each.player == null ? [...seats.values()] : one(each.player), each, town);
    if (kind === "role") one(told).forEach((seat) => (seat.dealt ??= seat.role));
    if (data.claim?.role && step.public) note(actor, { claims: data.claim.role });
    visit?.(town);
  }
  return town;
}

function drawTown(town, chosen, choose) {
  const names = [...town.seats.keys()];
  const crowded = names.length > 10;
  const place = (name) => {
    const angle = (2 * Math.PI * names.indexOf(name)) / names.length;
    return [50 + 37 * Math.sin(angle), 48 - 37 * Math.cos(angle)];
  };
  const arrow = (from, to, kind) => {
    if (from === to || !town.seats.has(from) || !town.seats.has(to)) return null;
    const [[x1, y1], [x2, y2]] = [place(from), place(to)];
    const cut = Math.min(9.5 / Math.hypot(x2 - x1, y2 - y1), 0.4);
    const [dx, dy] = [(x2 - x1) * cut, (y2 - y1) * cut];
    return h("line", { class: [kind], x1: x1 + dx, y1: y1 + dy, x2: x2 - dx, y2: y2 - dy, "marker-end": `url(#${kind})` });
  };
  const { actor, data = {} } = town.step ?? {};
  const aimedAt = [data.to, ...(data.targets ?? []), data.target, ...(data.guesses ?? []).map((each) => each.player)].filter(Boolean);
  const picture = h(
    "div.town",
    { class: [town.phase === "night" && "night", crowded && "crowded"] },
    h(
      "svg",
      { viewBox: "0 0 100 100", "aria-hidden": "true" },
      h("defs", ["ballot", "nominates", "acts"].map(arrowhead)),
      h("circle.ring", { cx: 50, cy: 48, r: 37 }),
      names.map((name) => arrow(name, town.seats.get(name).aim, "ballot")),
      town.nomination && arrow(town.nomination.by, town.nomination.nominee, "nominates"),
      aimedAt.map((name) => arrow(actor, name, "acts")),
    ),
    centre(town),
    town.cards.size > 0 && h("div.centre-cards", [...town.cards].map(centreCard)),
    names.map((name) => {
      const [left, top] = place(name);
      const drawn = names.filter((voter) => town.seats.get(voter).aim === name).length;
      return seatToken(
        town.seats.get(name),
        { left: `${left}%`, top: `${top}%`, "--in-x": (50 - left) / 37, "--in-y": (48 - top) / 37 },
        { acting: name === actor, chosen: name === chosen, drawn, ballot: town.ballot, crowded },
        choose,
      );
    }),
  );
  return [picture, crowded && markKey(picture)];
}

const arrowhead = (kind) =>
  h(
    "marker",
    { id: kind, class: [kind], viewBox: "0 0 6 6", refX: 4, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" },
    h("path", { d: "M0 0l6 3-6 3z" }),
  );

/** On a phone, a crowded town's marks shrink to dots, and this says what they are. */
function markKey(picture) {
  const marks = groupBy(picture.querySelectorAll(".marks > *"), (mark) => mark.title || mark.textContent);
  const holder = (mark) => mark.closest(".seat").dataset.name;
  return h(
    "p.mark-key",
    [...marks].map(([text, own]) => h("span", { class: [...own[0].classList] }, `${text}: ${own.map(holder).join(", ")}`)),
  );
}

function centre({ day, phase, nomination, over }) {
  const when = phase === "setup" ? "Setup" : `${phase === "night" ? "Night" : "Day"} ${day}`;
  if (over) return h("div.middle", h("b", over.ending?.who ?? over.text), h("span", over.ending?.why));
  return h(
    "div.middle",
    h("b", when),
    nomination
      ? [
          h("span", `${nomination.by} nominates ${nomination.nominee}`),
          h("span.tally", counted(nomination.tally, "vote"), nomination.needed && `, ${nomination.needed} needed`),
        ]
      : !["setup", "night"].includes(phase) && h("span", titled(phase)),
  );
}

const centreCard = ([place, { role, team }]) =>
  h("span", { class: [team, !role && "down"], title: titled(place) }, role ? titled(role) : "?");

function seatToken(seat, style, { acting, chosen, drawn, ballot, crowded }, choose) {
  const ballots = { "own vote": "my vote", "own poll": "my poll", poll: `${drawn} in poll`, vote: counted(drawn, "vote") }[ballot];
  const posing = !crowded && seat.claims && ![seat.role, seat.believes, seat.dealt].includes(seat.claims);
  return h(
    "button.seat",
    {
      style,
      class: [seat.team === "good" || seat.team === "evil" ? seat.team : null, seat.dead && "dead", acting && "acting"],
      "aria-pressed": String(chosen),
      "data-name": seat.name,
      onclick: () => choose(seat.name),
    },
    h("span.token", h("b", seat.name), seat.role && h("span.role", titled(seat.role))),
    h(
      "span.marks",
      seat.dealt && seat.dealt !== seat.role && h("span.aside.dealt", `dealt ${titled(seat.dealt)}`),
      seat.believes && h("span.aside", `thinks ${titled(seat.believes)}`),
      posing && h("span.aside.posing", `says ${titled(seat.claims)}`),
      [...seat.marks.values()].map(({ text, short, colour }) =>
        h("span.mark", { class: [colour], title: text }, (crowded && short) || text),
      ),
      drawn > 0 && h("span.mark.drawn.purple", ballots),
    ),
  );
}

/** A player's two memories and last beliefs, as of a step. */
function mindAt(replay, at, name) {
  const mind = {};
  for (const { actor, turn } of replay.steps.slice(0, at + 1)) {
    if (actor !== name || !turn) continue;
    if ("short_term" in turn) mind.short_term = turn.short_term;
    if ("long_term" in turn) Object.assign(mind, { long_term: turn.long_term, short_term: undefined });
    if ("beliefs" in turn) Object.assign(mind, { beliefs: turn.beliefs, leader: turn.leader });
  }
  return mind;
}
