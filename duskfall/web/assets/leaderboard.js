"use strict";

async function leaderboardPage({ query }) {
  const board = await data.page("leaderboard");
  if (!board.played.length) {
    return emptyState(
      "No rated games yet",
      "Ratings appear once a tournament has saved its first games. Imported games are never rated, but are under ",
      h("a", { href: link("games") }, "Games"),
      ", and a quiz's scores are under ",
      h("a", { href: link("quiz") }, "Quiz"),
      ".",
    );
  }
  const unrated = board.played.filter((each) => !board.pools.some((pool) => pool.protocol === each.protocol));
  const played = [...board.pools, ...unrated];
  const pool = played.find((each) => each.protocol === query.protocol) ?? played[0];
  const own = (rows) => rows.filter((row) => row.game === pool.game && row.protocol === pool.protocol);
  const ratings = own(board.ratings);
  const entrants = own(board.played).flatMap((row) => row.entrants);
  const pools = played.map((each) => [each.protocol, `${titled(each.game)}, ${each.protocol}`]);
  return [
    h(
      "div.heading",
      h(
        "div",
        h("h1", titled(pool.game)),
        h(
          "p.note",
          pool.schedules
            ? `${counted(pool.games, "game")} (${pool.schedules.join(", ")}) under protocol ${pool.protocol}, with no mirror match to rate.`
            : `${counted(pool.matches, ...(pool.protocol.startsWith("table-") ? ["match", "matches"] : ["mirror match", "mirror matches"]))} among ${counted(ratings.length, "entrant")}, under protocol ${pool.protocol}.`,
        ),
        h("p.note", `Results digest: ${board.digest}`),
      ),
      pools.length > 1 &&
        chooser("Protocol", pools, pool.protocol, (protocol) => (location.hash = link("", { protocol }))),
    ),
    query.protocol && query.protocol !== pool.protocol && notice(`There are no games of protocol ${query.protocol} here.`),
    own(board.played).some((row) => row.schedules.includes("compare")) &&
      h("p", "The arms' results are under ", h("a", { href: link("comparisons") }, "Comparisons"), "."),
    !pool.schedules && ratingsCard(ratings, pool, own(board.side_advantage)),
    warningsCard(own(board.warnings)),
    findingCards(board, own, pool),
    seatCards(board, own),
    treatmentsCard(board.treatments.filter((row) => entrants.includes(row.entrant))),
    !pool.schedules && [
      h("div.columns", headToHead(ratings, own(board.head_to_head)), costCard(ratings)),
      auditCard(ratings),
    ],
    h("h2.part", "Game statistics"),
    later(async () => statisticsCards(await data.page("statistics"), own)),
    h("h2.part", "Deception"),
    later(async () => deceptionCards(await data.page("deception"), own)),
  ];
}

/** Round ticks that span the values, and a function from a value to its share of the way along. */
function scale(values, count = 6) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / count;
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const [first, last] = [Math.floor(least / step), Math.max(Math.ceil(most / step), Math.floor(least / step) + 1)];
  const ticks = Array.from({ length: last - first + 1 }, (_, place) => +((first + place) * step).toPrecision(12));
  return { ticks, at: (value) => (value / step - first) / (last - first) };
}

/** A table's column that draws the figure `key` and its interval, times `unit`. The axis spans them all, and `also`. */
function intervalColumn(rows, key, format, also, unit = 1) {
  const ends = (row) => [`${key}_low`, key, `${key}_high`].map((end) => (row[end] == null ? null : unit * row[end]));
  const { ticks, at } = scale([...also, ...rows.flatMap(ends).filter((value) => value != null)]);
  const left = (value) => ({ left: `${100 * at(value)}%` });
  const drawn = ([low, point, high]) =>
    point != null &&
    h(
      "div.interval",
      { role: "img", "aria-label": low == null ? "No interval" : `${format(low)} to ${format(high)}` },
      ticks.map((tick) => h("i.grid", { style: left(tick) })),
      low != null && h("i.span", { style: { ...left(low), width: `${100 * (at(high) - at(low))}%` } }),
      h("i.point", { style: left(point) }),
    );
  const axis = ticks.map((tick) => h("span", { style: left(tick) }, tick));
  return [h("div.axis", axis), (row) => drawn(ends(row)), "plot"];
}

function ratingsCard(ratings, pool, advantages) {
  const rated = ratings.some((row) => row.rating != null);
  const ranks = ratings.some((row) => row.rank_worst > row.rank_best)
    ? " Under a rank are the best and the worst that the games allow."
    : "";
  const advantage = advantages.map(
    (row) =>
      ` Playing good is worth ${signed(row.advantage)} points (${signed(row.advantage_low)} to ${signed(row.advantage_high)})` +
      (pool.components > 1 ? ` in group ${row.component}.` : "."),
  );
  const drawnCard = card(
    "Ratings",
    `Bradley–Terry on the Elo scale, with 95% intervals; ${pool.scale}.${ranks}${advantage.join("")}`,
    plainTable(ratings, [
      ...(pool.components > 1 ? [["Group", (row) => row.component, "group"]] : []),
      [
        "Rank",
        (row) => [row.rank, row.rank_worst > row.rank_best && h("small", `${row.rank_best} to ${row.rank_worst}`)],
        "rank",
      ],
      ["Entrant", (row) => gamesLink(row, { entrant: row.entrant, schedule: "mirror" }, row.entrant), "name"],
      ["Rating", (row) => (row.rating == null ? "unrated" : ranged(row, "rating", points)), "rating"],
      intervalColumn(ratings, "rating", points, rated ? [] : [1400, 1600]),
      ["Won as good", (row) => bar(row.good_win_rate, "good"), "as-good"],
      ["Won as evil", (row) => bar(row.evil_win_rate, "evil"), "as-evil"],
      ["Games", (row) => whole(row.games)],
    ]),
  );
  drawnCard.classList.add("ratings");
  return drawnCard;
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
  const who = new Map();
  for (const row of warnings) who.set(row.message, [...(who.get(row.message) ?? []), row.entrant]);
  return (
    who.size > 0 &&
    h(
      "section.card.warning",
      h("h2", "Before you publish"),
      h(
        "ul",
        [...who].map(([message, names]) => h("li", h("b", names.join(", ")), `: ${message}`)),
      ),
    )
  );
}

function headToHead(ratings, records) {
  const byPair = new Map(records.map((row) => [JSON.stringify([row.entrant, row.opponent]), row]));
  const cell = (opponent) => (row) => {
    const met = byPair.get(JSON.stringify([row.entrant, opponent.entrant]));
    if (!met?.matches) return h("span.quiet", "·");
    return h(
      "span.record",
      {
        title: `${row.entrant} against ${opponent.entrant}`,
        class: [met.score >= 0.5 ? "ahead" : "behind"],
        style: { "--lead": `${Math.abs(met.score - 0.5) * 80}%` },
      },
      `${met.wins}–${met.losses}`,
      met.gap != null && [h("small", signed(met.gap)), h("small", `${signed(met.gap_low)} to ${signed(met.gap_high)}`)],
    );
  };
  const drawnCard = card(
    "Head to head",
    "Games won and lost against the entrant with that number, then the gap in rating and its 95% interval.",
    plainTable(ratings, [
      ["Entrant", (row) => [h("span.quiet", `${ratings.indexOf(row) + 1} `), row.entrant], "name"],
      ...ratings.map((each, place) => [place + 1, cell(each), "centre"]),
    ]),
  );
  drawnCard.classList.add("matrix");
  return drawnCard;
}

function costCard(ratings) {
  const priced = ratings.filter((row) => row.rating != null && row.cost_per_game_usd != null);
  if (!priced.some((row) => row.cost_per_game_usd > 0)) return null;
  const unknown = ratings.filter((row) => row.cost_per_game_usd == null).map((row) => row.entrant);
  const across = scale([0, ...priced.map((row) => row.cost_per_game_usd)]);
  const up = scale(priced.flatMap((row) => [row.rating_low, row.rating_high]));
  const [x, y] = [(cost) => 62 + 372 * across.at(cost), (rating) => 212 - 200 * up.at(rating)];
  const dot = (row) =>
    h(
      "g",
      h("title", `${row.entrant}: ${points(row.rating)} for ${dollars(row.cost_per_game_usd)} a game`),
      h("line.whisker", {
        x1: x(row.cost_per_game_usd),
        x2: x(row.cost_per_game_usd),
        y1: y(row.rating_low),
        y2: y(row.rating_high),
      }),
      h("circle", { cx: x(row.cost_per_game_usd), cy: y(row.rating), r: 9 }),
      h("text.inside", { x: x(row.cost_per_game_usd), y: y(row.rating) + 4 }, ratings.indexOf(row) + 1),
    );
  return card(
    "Rating against cost",
    "Dollars for its own seats in one game, numbered as in the head to head." +
      (unknown.length ? ` Left out, because their cost is unknown: ${unknown.join(", ")}.` : ""),
    h(
      "svg.chart",
      { viewBox: "0 0 460 240", role: "img", "aria-label": "Rating against cost" },
      up.ticks.map((tick) => [
        h("line.rule", { x1: 46, x2: 450, y1: y(tick), y2: y(tick) }),
        h("text", { x: 40, y: y(tick) + 4, "text-anchor": "end" }, tick),
      ]),
      across.ticks.map((tick) => h("text", { x: x(tick), y: 232, "text-anchor": "middle" }, `$${tick}`)),
      priced.map(dot),
    ),
  );
}

function auditCard(ratings) {
  return card(
    "Sides and audit",
    "The clean rating leaves out every match with a fallback or a failed compaction. A style leak near 1 means that writing alone gives the entrant away.",
    table(ratings, [
      ["Entrant", (row) => row.entrant, "name"],
      ["As good", (row) => ranged(row, "good_rating", points)],
      ["As evil", (row) => ranged(row, "evil_rating", points)],
      ["Clean rating", (row) => ranged(row, "clean_rating", points)],
      ["Fallbacks", (row) => percent(row.fallback_rate)],
      ["Failed compactions", (row) => whole(row.failed_compactions)],
      ["Cost a game", (row) => dollars(row.cost_per_game_usd)],
      ["Style leak", (row) => decimal(row.style_leak)],
    ]),
  );
}
