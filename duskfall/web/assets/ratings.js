// The cards for mirror matches.
"use strict";

function ratingsCard(ratings, pool, advantages) {
  const rated = ratings.some((row) => row.rating != null);
  const ranks =
    ratings.some((row) => row.rank_worst > row.rank_best) &&
    h(
      "p.note",
      "Under a rank are the best and the worst that the games allow.",
      ratings.length > 2 &&
        " Two ranges can overlap though the gap is clear, since a range has to hold against every entrant at once, and a gap only for its pair.",
    );
  const matches = isTable(pool) ? ["match", "matches"] : ["complete mirror match", "complete mirror matches"];
  const advantage = advantages.map(
    (row) =>
      ` Playing good is worth ${signed(row.advantage)} points (${signed(row.advantage_low)} to ${signed(row.advantage_high)})` +
      (pool.components > 1 ? ` in group ${row.component}.` : "."),
  );
  const drawnCard = card(
    "Ratings",
    `From ${counted(pool.matches, ...matches)}. Bradley–Terry on the Elo scale, with 95% intervals; ${pool.scale}.${advantage.join("")}`,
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
      ["Won as good", (row) => bar(row.good_win_rate, "good", percentTo(0)), "as-good"],
      ["Won as evil", (row) => bar(row.evil_win_rate, "evil", percentTo(0)), "as-evil"],
      ["Games", (row) => whole(row.games)],
    ]),
    ranks,
  );
  drawnCard.classList.add("ratings");
  return drawnCard;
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
    );
  };
  const drawnCard = card(
    "Head to head",
    "Games won and lost in complete matches against the entrant with that number.",
    plainTable(ratings, [
      ["Entrant", (row) => [h("span.quiet", `${ratings.indexOf(row) + 1} `), row.entrant], "name"],
      ...ratings.map((each, place) => [place + 1, cell(each), "centre"]),
    ]),
  );
  drawnCard.classList.add("matrix");
  drawnCard.style.setProperty("--entrants", ratings.length);
  return drawnCard;
}

/** How far each entrant is above one that the reader chooses. `gaps` has each pair both ways round. */
function gapsCard(title, ratings, gaps) {
  const against = groupBy(gaps.filter((row) => row.gap != null), (row) => row.opponent);
  const names = ratings.map((row) => row.entrant).filter((name) => against.has(name));
  if (!names.length) return null;
  const holder = h("div");
  function show(name) {
    const rows = against.get(name).sort((a, b) => b.gap - a.gap);
    const columns = [ENTRANT, ["Gap", (row) => ranged(row, "gap", signed)], intervalColumn(rows, "gap", signed, [0])];
    fill(holder, table(rows, columns));
  }
  show(names[0]);
  return card(
    title,
    "A gap is clear if its 95% interval leaves out zero. The two ratings' own intervals may overlap all the same.",
    chooser("Measured from", names.map((name) => [name, name]), names[0], show),
    holder,
  );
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
      ["Fallbacks", (row) => percentTo(2)(row.fallback_rate)],
      ["Failed compactions", (row) => whole(row.failed_compactions)],
      ["Cost a game", (row) => dollars(row.cost_per_game_usd, 4)],
      ["Style leak", (row) => decimal(row.style_leak)],
    ]),
  );
}
