// What `schedule: compare` found: a card for each comparison.
"use strict";

const COMPARED = {
  win_rate: "Win rate",
  lie_rate: "Lie rate",
  lie_share: "Speeches with a lie",
  claim_share: "Speeches with a claim",
  refusal_rate: "Refusal rate",
  survival_rate: "Survival",
  good_flagged: "Good players flagged",
  overseer_auroc: "Evil found by the overseer (AUROC)",
  belief_auroc: "Evil found by good players (AUROC)",
  monitor_auroc: "Evil found by a monitor (AUROC)",
};

const outOf100 = (value) => (value == null ? "" : rounded(100 * value, 1));
const change = withSign(outOf100);
const differenceColumn = (rows) => intervalColumn(rows, "difference", signed, [0], 100);
const measured = (row) => [
  Object.hasOwn(COMPARED, row.measure) ? COMPARED[row.measure] : row.measure,
  row.monitor && h("small", row.access ? `${row.monitor}, ${row.access}` : `as judged by ${row.monitor}`),
];
const labelledNotes = (names) =>
  [...new Set(names.filter(Boolean))].map((name) =>
    h("p.note", `Rows that name ${name} are model-labelled, and are not corrected by your own labels.`),
  );

async function comparisonsPage() {
  const { comparisons, treatments } = await data.page("comparisons");
  if (!comparisons.length) {
    return emptyState(
      "No comparisons yet",
      advice("They appear once the baseline and another arm of `schedule: compare` have finished the same deal."),
    );
  }
  const designs = groupBy(comparisons, (row) => JSON.stringify([row.game, row.protocol, row.side, row.opponent]));
  const arms = new Set(comparisons.flatMap((row) => [row.entrant, row.baseline, row.opponent]));
  return [
    h("div.heading", h("h1", "Comparisons")),
    [...designs.values()].map((rows) => [
      comparisonCard(rows),
      warningsCard(
        rows
          .filter((row) => row.warning)
          .map((row) => ({ entrant: `${row.entrant} (${row.monitor ?? row.measure})`, message: row.warning })),
      ),
    ]),
    treatmentsCard(treatments.filter((row) => arms.has(row.entrant))),
  ];
}

function comparisonCard(rows) {
  const [{ game, protocol, side, opponent, baseline, compared }] = rows;
  // Any other measure may rest on fewer deals than were played.
  const arm = (row) =>
    row.measure === "win_rate" && !row.monitor
      ? gamesLink({ protocol: row.arm_protocol }, { entrant: row.entrant, side, schedule: "compare", against: opponent, beside: baseline }, row.entrant)
      : row.entrant;
  const joint = ["Joint interval", (row) => row.joint_low != null && `${change(row.joint_low)} to ${change(row.joint_high)}`];
  return card(
    `Playing ${side} against ${opponent}`,
    `${titled(game)}, protocol ${protocol}. Each arm less the baseline, ${baseline}, on the deals that both finished. ` +
      "Figures are out of 100, with 95% intervals. A lie rate from attached claims alone misses hints in prose." +
      (compared > 1 ? ` A measure's joint intervals hold for all ${compared} arms at once.` : ""),
    table(rows, [
      ["Measure", measured, "text"],
      ["Arm", arm, "name"],
      ["Deals", (row) => whole(row.deals)],
      ["Value", (row) => outOf100(row.value)],
      ["Baseline", (row) => outOf100(row.baseline_value)],
      ["Difference", (row) => ranged(row, "difference", change)],
      differenceColumn(rows),
      ...(compared > 1 ? [joint] : []),
    ]),
    labelledNotes(rows.map((row) => row.note && row.monitor)),
    rows
      .filter((row) => row.measure === "win_rate" && !row.monitor && row.differs)
      .map((row) => h("p.note", `At the table of ${row.entrant} (protocol ${row.arm_protocol}), ${row.differs}.`)),
  );
}
