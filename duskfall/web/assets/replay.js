"use strict";

const FILTERS = {
  secrets: ["Storyteller's notes", (step) => step.audience?.length === 0 && !["bid", "poll"].includes(step.kind)],
  bids: ["Bids and polls", (step) => ["bid", "poll"].includes(step.kind)],
  passes: ["Passes", (step) => step.kind === "pass" && !step.public],
};
const LIES_MARKED = "A lie is marked where a speech has a claim that code can check. Other words may be false too.";
const OPENS_ON_A_LIE = " The replay opens on a lie. You see true roles and private reasoning, which the table did not.";
const shown = { secrets: true, bids: true, passes: false, reasoning: true };
/** The step that was on screen when the view was last switched. */
let carried = null;

async function replayPage({ id, query, signal }) {
  const replay = await data.replay(id, query.as ?? "storyteller");
  const { steps, game, view } = replay;
  const path = `game/${encodeURIComponent(id)}`;
  const as = view === "storyteller" ? null : view;
  const visible = (step) =>
    step.turn?.fallback || step.judged || step.changed || Object.entries(FILTERS).every(([key, [, covers]]) => shown[key] || !covers(step));
  const start = startingStep(steps, query);
  let at = start.at;
  let chosen = replay.seats.some((seat) => seat.name === view) ? view : null;
  let timer = null;

  const [townHolder, mind, counter, forking] = [h("div"), h("div.mind"), h("span.counter"), forkBox()];
  const solved = h("div.solved");
  const [beside, below] = [h("div.inspector"), h("div.below", solved, mind)];
  const lines = [];
  // Only the storyteller is sure of what each speaker is.
  townAt(replay, steps.length, ({ step, seats }) => lines.push(stepLine(step, as ? replay : { seats: [...seats.values()] }, openTurn)));
  lines.forEach((line, place) => line.addEventListener("click", () => getSelection().isCollapsed && go(place)));
  const transcript = h("ol.transcript", { "aria-label": "Transcript" }, lines);
  const scrubber = h("input", {
    type: "range",
    min: 0,
    max: steps.length - 1,
    "aria-label": "Step",
    oninput: () => go(+scrubber.value),
  });
  const play = h("button.primary", { onclick: toggle, title: "Space" }, "Play");

  /** What is known of a chosen seat moves up beside the town, where it can be seen. */
  function choose(name) {
    chosen = name === chosen && beside.contains(mind) ? null : name;
    chosen ? beside.append(mind, solved) : below.append(solved, mind);
    draw();
    reveal();
    if (chosen) beside.scrollIntoView({ block: "nearest" });
  }

  function draw() {
    const town = townAt(replay, at);
    const focused = document.activeElement?.dataset.name;
    fill(townHolder, drawTown(town, chosen, choose));
    [...townHolder.querySelectorAll(".seat")]
      .find((seat) => seat.dataset.name === focused)
      ?.focus({ preventScroll: true });
    drawChances(solved, replay, at, chosen);
    drawMind(mind, replay, at, chosen ?? steps[at]?.actor);
    if (beside.contains(mind) && !mind.firstChild) fill(mind, h("p.quiet", `This view holds no memory of ${chosen}'s.`));
    lines.forEach((line, place) => {
      line.classList.toggle("ahead", place > at);
      line.hidden = place !== at && !visible(steps[place]) && !line.classList.contains("parting");
      place === at ? line.setAttribute("aria-current", "step") : line.removeAttribute("aria-current");
    });
    transcript.classList.toggle("thoughtless", !shown.reasoning);
    drawForkCommands(forking, steps[at]);
    scrubber.value = at;
    counter.textContent = `${at + 1} / ${steps.length}`;
  }

  /** Puts the step a third of the way down, or higher if it needs the room. */
  function reveal() {
    if (!lines[at]) return;
    const room = Math.max(transcript.clientHeight - lines[at].offsetHeight, 0);
    transcript.scrollTo({ top: lines[at].offsetTop - Math.min(transcript.clientHeight / 3, room) });
  }

  function go(to) {
    at = Math.min(Math.max(to, 0), steps.length - 1);
    remember(path, { as, step: at + 1 });
    draw();
    reveal();
  }

  /** Moves to the next step, in that direction, that passes the test. */
  function seek(direction, test = visible) {
    let to = at + direction;
    while (steps[to] && !test(steps[to])) to += direction;
    go(to);
  }

  function toggle() {
    const tick = () => {
      seek(1);
      if (at === steps.length - 1) toggle();
      else timer = setTimeout(tick, 500 + Math.min(25 * (steps[at].data.text?.length ?? 0), 5000));
    };
    if (!timer && at === steps.length - 1) go(0);
    timer = timer ? clearTimeout(timer) : setTimeout(tick, 100);
    play.textContent = timer ? "Pause" : "Play";
  }

  function openTurn(step) {
    if (timer) toggle();
    go(steps.indexOf(step));
    remember(path, { as, player: step.actor, turn: step.turn.decision });
    const dialog = turnDialog(id, step.actor, step.turn.decision, () => (dialog.remove(), signal.aborted || go(at)));
    transcript.after(dialog);
    dialog.showModal();
  }

  // Every view has the public steps, so their count finds the same moment in another.
  const switchTo = (other) => {
    carried = steps[at];
    location.hash = link(path, {
      as: other === "storyteller" ? null : other,
      moment: steps.slice(0, at + 1).filter((step) => step.public).length,
    });
  };
  const turning = (step) => ["night", "dawn"].includes(step.kind);
  const keys = {
    ArrowRight: () => seek(1),
    ArrowLeft: () => seek(-1),
    PageDown: () => seek(1, turning),
    PageUp: () => seek(-1, turning),
    Home: () => go(0),
    End: () => go(steps.length),
    " ": toggle,
  };
  addEventListener(
    "keydown",
    (event) => {
      const taken = event.target.closest?.(
        event.key === " " ? "select, dialog[open], summary, .record-of-play button, input[type=checkbox]" : "select, dialog[open]",
      );
      if (!Object.hasOwn(keys, event.key) || taken || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    },
    { signal },
  );
  // Some browsers press a focused button as Space comes up. Enter still does.
  addEventListener(
    "keyup",
    (event) => event.key === " " && event.target.closest?.(".stage") && event.preventDefault(),
    { signal },
  );
  signal.addEventListener("abort", () => clearTimeout(timer));

  const tick = (key, label) =>
    h(
      "label.tick",
      h("input", {
        type: "checkbox",
        checked: shown[key],
        onchange: (event) => ((shown[key] = event.target.checked), draw(), reveal()),
      }),
      label,
    );
  const views = [
    ["storyteller", "Storyteller"],
    ["public", "Public"],
    ...replay.seats.map((seat) => [seat.name, seat.name]),
  ];
  const lies = steps.flatMap((step, place) => (isLie(step) ? [place] : []));
  const nextLie = () => go(lies.find((place) => place > at) ?? lies[0]);
  const origin = forkOrigin(replay, lines);
  draw();
  requestAnimationFrame(() => {
    reveal();
    if (!signal.aborted && query.turn && !start.trouble && steps[at].turn.calls && about.prompts) openTurn(steps[at]);
  });
  const stage = h(
    "div.stage",
    townHolder,
    h(
      "div.controls",
      h("button", { onclick: keys.ArrowLeft, "aria-label": "Back", title: "←" }, "‹"),
      play,
      h("button", { onclick: keys.ArrowRight, "aria-label": "Forward", title: "→" }, "›"),
      scrubber,
      counter,
    ),
    h("p.keys", "← → step · Space plays · Home starts over · choose a seat for its memory"),
  );
  const ticks = h(
    "div.ticks",
    Object.entries(FILTERS).map(([key, [label, covers]]) => steps.some(covers) && tick(key, label)),
    steps.some((step) => step.turn?.reasoning || step.turn?.agent_calls) && tick("reasoning", "Private reasoning"),
    lies.length > 0 && h("button.plain", { onclick: nextLie, title: LIES_MARKED }, `Next lie (of ${lies.length})`),
  );
  return [
    h(
      "div.replay",
      h(
        "div.heading",
        h("div", h("h1", titled(game.game)), h("p.note", byline(replay), start.note), origin),
        chooser("View", views, view, switchTo),
      ),
      notice(start.trouble),
      h("div.panes", h("div.record-of-play", beside, ticks, transcript, forking), stage),
    ),
    below,
    judgedCard(replay),
    legend(replay),
  ];
}

/** A custom script's roles, and the key to a disguise. */
function legend({ cast, true_names }) {
  const lists = Object.entries(cast ?? {}).map(([group, roles]) => h("p", h("b", group), `: ${roles.join(", ")}`));
  const key = Object.entries(true_names ?? {}).map(([invented, name]) => h("span.chip", `${invented} = ${name}`));
  return [
    cast && card("The script", null, lists),
    true_names && card("The disguise", "Players read the invented names. Tokens and hidden lines have the true ones.", h("div.chips", key)),
  ];
}

/** The place of the step that an address asks for, and the `trouble` if this view has no such step.
 * One that asks for none opens on the first lie to the table that has reasoning behind it, and has a `note` of that. */
function startingStep(steps, { step, moment, player, turn, seq }) {
  const found = (at, wanted, instead = 0) =>
    steps[at]
      ? { at }
      : { at: instead, trouble: `This view has no ${wanted}, so it opens at its ${instead ? "end" : "start"}.` };
  const last = steps.length - 1;
  if (seq) return found(steps.findIndex((each) => each.seq >= +seq), `event at SEQ ${seq}`);
  if (turn) {
    const own = (each) => each.actor?.toLowerCase() === player?.toLowerCase() && each.turn?.decision === +turn;
    return found(steps.findIndex(own), `turn ${turn} of ${player ?? "a named player"}`);
  }
  if (step) return found(+step - 1, `step ${step}`, +step > last ? last : 0);
  const publics = steps.flatMap((each, place) => (each.public ? [place] : []));
  const lie = steps.findIndex((each) => each.public && isLie(each) && each.turn?.reasoning);
  if (!moment) return lie < 0 ? { at: publics[0] ?? 0 } : { at: lie, note: OPENS_ON_A_LIE };
  // A private step lies between two public ones.
  const [from, to] = [publics[moment - 1] ?? -1, publics[moment] ?? steps.length];
  const same = steps.findIndex(
    (each, place) => from < place && place < to && each.text === carried?.text && each.actor === carried.actor,
  );
  return { at: same >= 0 ? same : from >= 0 ? from : (publics[0] ?? 0) };
}

/** Who played. For a fork, that is up to its cut. */
function byline({ game, view, seats }) {
  if (view !== "storyteller")
    return view === "public" ? "Only what the whole table saw." : `Only what ${view} saw and thought.`;
  const teams = groupBy(seats, (seat) => ("final_team" in seat ? seat.final_team : seat.team));
  const players = (team) => {
    const pairs = (teams.get(team) ?? []).map((seat) => [seat.name, seat.before_cut ?? seat.entrant]);
    if (!pairs.length) return [side(team), " with no players"];
    const isWhole = pairs.every(([, entrant]) => entrant === game[team]);
    return [side(team), ` ${isWhole ? game[team] : casting(pairs)}`];
  };
  const others = h("span");
  if (!about.seat) sameDeal(game).then((links) => fill(others, links), console.warn);
  const loners = [...teams.keys()].filter((team) => team !== "good" && team !== "evil");
  return [players("good"), " against ", players("evil"), loners.map((team) => ["; ", players(team)]), ".", others];
}

/** Links to the other games of this game's deal. */
async function sameDeal({ game_id, match_id }) {
  const { games } = await data.page("games");
  const deal = games.filter((game) => match_id && game.match_id === match_id);
  const name = (game) =>
    game.arm ? `the ${game.arm}` : game.mixed_seats ? `seating ${deal.indexOf(game) + 1}` : `${game.good} against ${game.evil}`;
  const links = deal
    .filter((game) => game.game_id !== game_id)
    .map((game, place) => [place ? "; " : " The same deal: ", h("a", { href: link(`game/${encodeURIComponent(game.game_id)}`) }, name(game))]);
  return [links, links.length > 0 && "."];
}

function drawMind(holder, replay, at, name) {
  const mind = mindAt(replay, at, name);
  const known = replay.steps.some(
    (step) => step.actor === name && ["short_term", "long_term", "beliefs"].some((key) => key in (step.turn ?? {})),
  );
  if (!known) return fill(holder);
  const notes = (title, text) =>
    h(
      "div",
      h("h3", title),
      text
        ? h("p.words", text)
        : h("p.quiet", `${text === null ? "The model gave no notes" : "None written"}. Its prompts show what was kept.`),
    );
  const beliefs = Object.entries(mind.beliefs ?? {}).sort((a, b) => b[1] - a[1]);
  fill(
    holder,
    card(
      `${name}'s memory`,
      null,
      h(
        "div.memories",
        notes("Long-term", mind.long_term),
        notes("Short-term", mind.short_term),
        beliefs.length > 0 &&
          h(
            "div",
            h("h3", "Last thought evil"),
            table(beliefs, [
              ["Player", (row) => row[0], "text"],
              ["Chance", (row) => bar(row[1], "evil"), "text"],
            ]),
            mind.leader ? h("p", `Named ${mind.leader} as evil's leader.`) : null,
          ),
      ),
    ),
  );
}
