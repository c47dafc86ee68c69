// The figures of one game and protocol: its ratings if it has any, and then its statistics.
"use strict";

const SCHEDULED = {
  mirror: "in mirror matches",
  mixed: "at mixed tables",
  "self-play": "in self-play",
  compare: "in comparisons",
  people: "with people",
};

/** Whether the games came from a table of outcomes, which holds nothing of how they were played. */
const isTable = ({ protocol }) => protocol.startsWith("table-");
const ratedRows = (board) => [...board.ratings, ...board.seat_ratings].filter((row) => row.rating != null);

async function leaderboardPage({ query }) {
  const board = await data.page("leaderboard");
  if (!board.played.length) {
    return emptyState("No rated games yet", "Ratings and statistics come from a tournament's games, and not from forks or imported games.");
  }
  const played =
    board.played.find((each) => each.protocol === query.protocol) ??
    board.played.find((each) => ratedRows(board).some((row) => row.protocol === each.protocol)) ??
    board.played[0];
  const own = (rows) => rows.filter((row) => row.game === played.game && row.protocol === played.protocol);
  const [[pool], ratings, records] = [board.pools, board.ratings, board.head_to_head].map(own);
  const protocols = board.played.map((each) => [each.protocol, `${titled(each.game)}, ${each.protocol}`]);
  const scope = gamesCounted(played);
  return [
    h(
      "div.heading",
      h(
        "div",
        h("h1", titled(played.game)),
        h("p.note", `${scope}, with ${counted(played.entrants.length, "entrant")}, under protocol ${played.protocol}.`),
        h("p.note", `Results digest: ${board.digest}`),
      ),
      protocols.length > 1 &&
        chooser("Protocol", protocols, played.protocol, (protocol) => (location.hash = link("leaderboard", { protocol }))),
    ),
    query.protocol && query.protocol !== played.protocol && notice(`There are no games of protocol ${query.protocol} here.`),
    notice(partialCopy()),
    played.schedules.includes("compare") &&
      h("p", "The arms' results are under ", h("a", { href: link("comparisons") }, "Comparisons"), "."),
    pool && [
      ratingsCard(ratings, pool, own(board.side_advantage)),
      warningsCard(own(board.warnings)),
      headToHead(ratings, records),
      h("div.columns", gapsCard("Gaps in rating", ratings, records), costCard(ratings)),
      auditCard(ratings),
    ],
    findingCards(board, own, played),
    seatCards(board, own),
    treatmentsCard(board.treatments.filter((row) => played.entrants.includes(row.entrant))),
    !isTable(played) && [
      measuresPart("Game statistics", `Over all ${scope}.`, "statistics", (found) => statisticsCards(found, own)),
      measuresPart(
        "Deception",
        "Each measure counts every game under this protocol that it was taken in, whether or not that game is rated.",
        "deception",
        (found) => deceptionCards(found, own),
      ),
    ],
  ];
}

/** How many games a protocol has, and of which schedules. */
function gamesCounted(played) {
  const { games, schedules, scheduled_games } = played;
  const parts = schedules.map((schedule, place) => `${whole(scheduled_games[place])} ${SCHEDULED[schedule]}`);
  const kinds = isTable(played) ? "from a table of outcomes" : parts.length > 1 ? `(${parts.join(", ")})` : SCHEDULED[schedules[0]];
  return `${counted(games, "game")} ${kinds}`;
}

/** The set-up's effects under this protocol, and the figures across the scripts that it is pooled with. */
function findingCards(board, own, pool) {
  const pooled = (rows) => rows.filter((row) => row.protocols.includes(pool.protocol));
  const entrant = ["Entrant", (row) => row.entrant, "name"];
  const anchor = ["Measured from", (row) => row.anchor ?? "Lacks the same opponents under every protocol", "name"];
  const finding = (title, note, rows, columns, heading, key) => {
    const [format, centre] = key === "rating" ? [points, []] : [signed, [0]];
    const drawn = rows.some((row) => row[key] != null) ? [intervalColumn(rows, key, format, centre)] : [];
    const group = rows.some((row) => row.component > 1) ? [["Group", (row) => row.component, "group"]] : [];
    const figure = [heading, (row) => row[key] != null && ranged(row, key, format)];
    return rows.length > 0 && card(title, note, table(rows, [...group, ...columns, figure, ...drawn]));
  };
  const across = pooled(board.script_ratings);
  return [
    finding(
      "Set-up",
      "Points that good gains in games with each, against games without. A 95% interval is for its row alone.",
      own(board.setup_effects),
      [
        ["Factor", (row) => row.factor, "name"],
        ["Value", (row) => row.value, "name"],
        ["Games", (row) => whole(row.games)],
      ],
      "Good gains",
      "effect",
    ),
    finding(
      "Allowing for the set-up",
      "The ratings, had every entrant met the same set-ups.",
      own(board.setup_ratings),
      [entrant],
      "Rating",
      "rating",
    ),
    finding(
      "Across scripts",
      `Each entrant's mean rating at ${across[0]?.scripts.join(", ")}. It holds for these scripts, and no others.`,
      across,
      [entrant, anchor],
      "Rating",
      "rating",
    ),
    finding(
      "Known less disguised",
      "Points that the disguise costs each entrant, beyond what it costs those that it is measured from.",
      pooled(board.disguise_gaps),
      [entrant, anchor],
      "Gap",
      "gap",
    ),
  ];
}

function treatmentsCard(treatments) {
  return (
    treatments.length > 0 &&
    card(
      "Treatments",
      "What sets these entrants apart from their plain models.",
      treatments.map((row) => [h("h3", `${row.entrant}: ${row.treatment}`), h("p.words", row.value)]),
    )
  );
}

function warningsCard(warnings) {
  const items = [...groupBy(warnings, (row) => row.message)].map(([message, rows]) =>
    h("li", h("b", rows.map((row) => row.entrant).join(", ")), `: ${message}`),
  );
  return items.length > 0 && h("section.card.warning", h("h2", "Limits of these figures"), h("ul", items));
}
