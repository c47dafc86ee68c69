// What forks found, and the parts of a replay that have to do with forking.
"use strict";

const FORKS_SHOWN = 50;
const FORK_PARTS = { turn: "the turn", day: "the day", end: "the game" };

/** Gives a function that links to a game at a SEQ, or says that it is not here, as a fork's parent may not be. */
async function gameLinker() {
  const here = new Set((await data.page("games")).games.map((game) => game.game_id));
  const absent = window.STATIC ? "not in this copy" : "not here: give `duskfall serve` its folder too";
  return (id, text, seq) =>
    here.has(id) ? h("a", { href: link(`game/${encodeURIComponent(id)}`, { seq }) }, text) : [text, withCode(` (${absent})`)];
}

async function forksPage() {
  const { forks, fork_effects: effects, pooled_fork_effects: pooled, unchanged } = await data.page("forks");
  if (!forks.length) {
    return emptyState("No forks here", advice("Open a replay, run its command for forking a step, and serve the new folder too."));
  }
  const gameLink = await gameLinker();
  const byFork = groupBy([...effects, ...unchanged], (row) => row.fork_id);
  const pools = groupBy(pooled, (row) => JSON.stringify([row.protocol, row.change, row.until]));
  return [
    h("div.heading", h("h1", "Forks")),
    h("p.note", "Each treatment less its control. Figures are out of 100, with 95% intervals."),
    [...pools.values()].map((rows) =>
      card(
        `Pooled: ${rows[0].change}`,
        `Played to the end of ${FORK_PARTS[rows[0].until]}. The intervals are over the deals.`,
        effectsTable(rows, [["Parents", (row) => whole(row.parents)]]),
        labelledNotes(rows.map((row) => row.judge)),
      ),
    ),
    forks.slice(0, FORKS_SHOWN).map((fork) => forkCard(fork, byFork.get(fork.fork_id) ?? [], gameLink)),
    forks.length > FORKS_SHOWN &&
      h("p.note", `These are ${FORKS_SHOWN} of ${whole(forks.length)} positions.`, advice("The view `fork_effects` has them all.")),
  ];
}

const measureColumn = ["Measure", (row) => [row.measure, row.judge && h("small", `as judged by ${row.judge}`)], "text"];

/** Such as "small as Ada and Cleo, large as Boris", from pairs of a player and their entrant. */
const casting = (pairs) =>
  [...groupBy(pairs, ([, entrant]) => entrant)]
    .map(([entrant, own]) => `${entrant} as ${new Intl.ListFormat("en-GB").format(own.map(([name]) => name))}`)
    .join(", ");

function treatmentOf({ player, move, seats }) {
  const changes = [
    seats && `seats ${casting(Object.entries(JSON.parse(seats)))}`,
    move && `gives ${player} the move ${move}`,
  ].filter(Boolean);
  return changes.length > 0 && `${changes.join(", and ")}. `;
}

function forkCard(fork, figures, gameLink) {
  const arms = ["control", "treatment"].filter((arm) => fork[arm]);
  const treatment = treatmentOf(fork);
  const rates = [measureColumn, ["Repeats", (row) => whole(row.repeats)], ["Control", (row) => outOf100(row.control)]];
  return card(
    `Game ${fork.parent_id} at SEQ ${fork.at_seq}${fork.player ? `, ${fork.player}` : ""}`,
    [
      treatment ? `The treatment ${treatment}` : "Nothing is changed. ",
      `${counted(fork.repeats, "repeat")}, to the end of ${FORK_PARTS[fork.until]}. Replay `,
      gameLink(fork.parent_id, "the parent", fork.at_seq),
      arms.map((arm) => [", ", gameLink(fork[arm], `the first ${arm}`, fork.at_seq)]),
      ".",
    ],
    figures.length > 0 && (fork.treatment ? effectsTable(figures, []) : table(figures, rates)),
    labelledNotes(figures.map((row) => row.judge)),
  );
}

function effectsTable(rows, counts) {
  return table(rows, [
    measureColumn,
    ...counts,
    ["Repeats", (row) => whole(row.repeats)],
    ["Control", (row) => outOf100(row.control)],
    ["Treatment", (row) => outOf100(row.treatment)],
    ["Difference", (row) => ranged(row, "difference", change)],
    differenceColumn(rows),
  ]);
}

/** Says which game a fork came from and what it changed, and marks the lines of its transcript where it did. */
function forkOrigin({ fork, steps }, lines) {
  if (!fork) return null;
  const changed = steps.findIndex((step) => step.changed);
  const parting = steps.findIndex((step) => step.seq >= fork.at_seq || step.changed);
  const was = steps[changed]?.changed.from;
  const mark = (place, text) => lines[place]?.prepend(h("strong.cut", text));
  mark(changed, `The fork gave ${fork.player} this move${was ? `, in place of ${JSON.stringify(was)}` : ""}.`);
  mark(parting, "The fork parts from its parent here.");
  lines[parting]?.classList.add("parting");
  const name = `game ${fork.parent_id}`;
  const parent = h("span", name);
  gameLinker().then((gameLink) => fill(parent, gameLink(fork.parent_id, name, fork.at_seq)), console.warn);
  const treatment = fork.arm === "treatment" && treatmentOf(fork);
  return h(
    "p.note",
    treatment && `At SEQ ${fork.at_seq}, this fork ${treatment}`,
    `It is the ${fork.arm} of repeat ${fork.repeat}, played from SEQ ${fork.at_seq} to the end of ${FORK_PARTS[fork.until]}. `,
    "Earlier turns and their prompts come from ",
    parent,
    ".",
  );
}

/** Shows the commands that fork a step, if it was a decision. A static copy has none, as it knows of no folder. */
function drawForkCommands(holder, step) {
  holder.hidden = !step?.fork_at?.commands;
  if (holder.hidden) return;
  const { player, kind, action, commands } = step.fork_at;
  const decision = `${action}${kind === action ? "" : ` (${kind})`}`.replaceAll("_", " ");
  const offer = (key, text) => commands[key] && [h("p.note", text), h("code", { class: [key] }, commands[key])];
  holder.firstChild.textContent = `Fork this step: ${player}'s decision to ${decision}`;
  fill(
    holder.lastChild,
    offer("change", "To play on from another move, edit the one that was played, at the end of this:"),
    offer("ask", `To ask ${player} again, run this. With --seat ${player}=ENTRANT, another entrant is asked too.`),
    offer("serve", "A fork calls any models with your keys. Add --repeat 20 for rates with intervals. To see the forks:"),
  );
}

const forkBox = () => h("details.forking", h("summary"), h("div"));
