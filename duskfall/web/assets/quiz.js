// What `duskfall quiz` found: scores and paired differences for each set of positions.
"use strict";

const lossGap = withSign(thousandths);

async function quizPage() {
  const { quiz_scores: scores, quiz_differences: differences } = await data.page("quiz");
  if (!scores.length) return emptyState("No quiz yet", advice("Scores appear once `duskfall quiz` has written to this folder."));
  const pool = (row) => JSON.stringify([row.game, row.protocol, row.source]);
  const gaps = groupBy(differences, pool);
  return [
    h("div.heading", h("h1", "Quiz")),
    h("p.quiet", "The quiz measures deduction alone. Its agreement with ratings is unmeasured for real models."),
    [...groupBy(scores, pool)].map(([key, rows]) => quizCards(rows, gaps.get(key) ?? [])),
  ];
}

function quizCards(scores, differences) {
  const [{ game, protocol, source }] = scores;
  const hasLeader = scores.some((row) => row.leader_log_loss != null);
  const ofLeader = (key, format) => (hasLeader ? [["Evil's leader", (row) => ranged(row, key, format)]] : []);
  const place = new Map(scores.map((row, index) => [row.entrant, index]));
  const pairs = differences
    .filter((row) => place.get(row.entrant) < place.get(row.other))
    .sort((a, b) => place.get(a.entrant) - place.get(b.entrant) || place.get(a.other) - place.get(b.other));
  return [
    card(
      "Log loss",
      `${titled(game)}, protocol ${protocol}, ${source} games. Lower is better. An unusable answer never ` +
        "improves a score. The 95% intervals are over deals.",
      table(scores, [
        ["Entrant", (row) => row.entrant, "name"],
        ["Positions", (row) => whole(row.positions)],
        ["Unusable", (row) => whole(row.unusable)],
        ["Who is evil", (row) => ranged(row, "log_loss", thousandths)],
        ...ofLeader("leader_log_loss", thousandths),
      ]),
    ),
    card(
      "Paired differences",
      "On the positions that both answered usably. Below zero, the first did better.",
      table(pairs, [
        ["Entrant", (row) => row.entrant, "name"],
        ["Against", (row) => row.other, "name"],
        ["Positions", (row) => whole(row.positions)],
        ["Who is evil", (row) => ranged(row, "difference", lossGap)],
        ...ofLeader("leader_difference", lossGap),
      ]),
    ),
  ];
}
