// What `duskfall solve` stored: cards for the leaderboard, and the chances in a replay.
"use strict";

const RULED_OUT = {
  evil: "Their own information ruled out the nominee being evil",
  leader: "Their own information ruled out the nominee leading evil",
};

function solverCards(found, own) {
  const [moves, beliefs, stories] = [found.ruled_out_rates, found.solver_beliefs, found.broken_story_rates].map(own);
  return [
    card(
      "Moves ruled out",
      "Good players' moves against somebody whom their own information had cleared, if good players told the truth.",
      table(
        moves,
        [
          ENTRANT,
          ["Move", (row) => titled(row.move), "text"],
          ["Not evil", (row) => ranged(row, "not_evil_rate", percent)],
          ["Not the leader", (row) => ranged(row, "not_leader_rate", percent)],
          ["Judged", (row) => `${whole(row.judged)} of ${whole(row.moves)}`],
        ],
        ["No move has been judged.", advice("If this game has a solver, run `duskfall solve`.")],
      ),
    ),
    beliefs.length > 0 &&
      card(
        "Beliefs against the solver",
        "Brier scores about the living, from the same seats on the same days. Lower is better.",
        table(beliefs, [
          ENTRANT,
          ["Its own", (row) => thousandths(row.brier)],
          ["Solver", (row) => thousandths(row.solver_brier)],
          ["Gap", (row) => ranged(row, "gap", withSign(thousandths))],
        ]),
      ),
    stories.length > 0 &&
      card(
        "Broken stories",
        "Evil seats that the public could have proved evil, if good players told the truth.",
        table(stories, [
          ENTRANT,
          ["Broken", (row) => percent(row.broken_rate)],
          ["Mean day", (row) => rounded(row.mean_day, 1)],
          ["Judged", (row) => `${whole(row.judged)} of ${whole(row.seats)}`],
        ]),
      ),
  ];
}

/** The chances at each day's end so far. The storyteller has the public's, or those of a chosen good seat. */
function drawChances(holder, replay, at, chosen) {
  const days = replay.steps.slice(0, at + 1).flatMap(({ day, chances }) => {
    const own = chances?.find(({ viewer }) => viewer === chosen) ?? chances?.[0];
    return own ? [{ day, ...own }] : [];
  });
  if (!days.length) return fill(holder);
  const last = days.at(-1);
  const on = ({ players }, row) => players.find(({ player }) => player === row.player);
  const logic = (row) => {
    const broke = days.find((each) => on(each, row)?.can_be_good === false);
    if (row.can_be_good === false) return `evil, first shown on day ${broke.day}`;
    return row.can_be_evil === false ? "good" : "";
  };
  fill(
    holder,
    card(
      "The solver's chances",
      `From what ${last.viewer ?? "the public"} had seen at each day's end. ` +
        `They are ${days.every(({ exact }) => exact) ? "exact" : "sampled"}. Logic takes good players at their word.`,
      table(last.players, [
        ["Player", (row) => row.player, "text"],
        ...days.slice(0, -1).map((each) => [`Day ${each.day}`, (row) => percent(on(each, row)?.p_evil)]),
        [`Evil, day ${last.day}`, (row) => bar(row.p_evil, "evil"), "text"],
        ["Evil's leader", (row) => bar(row.p_leader, "evil"), "text"],
        ["Logic", logic, "text"],
      ]),
    ),
  );
}
