"use strict";

const MATCHES_ON_A_PAGE = 20;
const OTHER_SIDE = { good: "evil", evil: "good" };

/** Each filter's label, the values that a game offers it, and how a value is written. One that offers none is for
 * links alone, and shows only while it is in use. */
const GAME_FILTERS = {
  entrant: ["Entrant", (game) => holdings(game).map((held) => held.entrant), String],
  side: ["Its side", () => ["good", "evil"], titled],
  role: ["Role", (game) => [...game.good_roles, ...game.evil_roles], titled],
  winner: ["Winner", () => ["good", "evil", "nobody"], (team) => (team === "nobody" ? "No team" : titled(team))],
  notable: ["Notable event", (game) => game.notable],
  answer: ["A judge answered", (game) => game.answers.map((given) => given.answer), String],
  source: ["Source", (game) => game.source, String],
  protocol: ["Protocol", (game) => game.protocol],
  schedule: ["Schedule", (game) => scheduleOf(game) ?? [], titled],
  against: ["Against", () => [], String],
  beside: ["On deals also played by", () => [], String],
};

/** Release 1.0.0 stored no schedule, because all of its own were of mirror matches. */
const scheduleOf = (game) => game.schedule ?? (game.source === "duskfall" ? "mirror" : null);

/** A link to the games behind a row of figures. Figures leave out imports and forks, and never pool protocols. */
const gamesLink = (row, filters, text) =>
  h("a", { href: link("games", { ...filters, source: row.protocol.startsWith("table-") ? "outcomes" : "duskfall", protocol: row.protocol }) }, text);

async function gamesPage({ query }) {
  const { games, notable_kinds, answers } = await data.page("games");
  if (!games.length) return emptyState("No games yet", advice("A run saves its finished games at least once a minute."));
  const described = new Map(notable_kinds.map((row) => [row.kind, row.description]));
  const judged = groupBy(
    answers.flatMap(({ answer, given }) => given.map((each) => ({ ...each, answer }))),
    (each) => each.game_id,
  );
  for (const game of games) game.answers = judged.get(game.game_id) ?? [];
  const matches = groupBy(games, (game) => game.match_id);
  const wanted = (game) => fits(game, matches.get(game.match_id), query);
  const list = h("div");

  function show(change) {
    if (change) remember("games", Object.assign(query, change));
    const found = [...matches.values()].filter((match) => match.some(wanted));
    const pages = Math.max(1, Math.ceil(found.length / MATCHES_ON_A_PAGE));
    const page = Math.min(Math.max(parseInt(query.page) || 1, 1), pages);
    const turn = (text, to) =>
      h("button", { disabled: to < 1 || to > pages, onclick: () => (show({ page: to }), scrollTo(0, 0)) }, text);
    fill(
      list,
      h(
        "p.note",
        { role: "status" },
        `${counted(games.filter(wanted).length, "game")}. The games in one box share a deal.`,
        !found.flat().every(wanted) && " A grey one does not fit the filters, and is not counted.",
      ),
      !found.length &&
        emptyState("No game fits", "Loosen a filter, or ", h("a", { href: link("games") }, "clear them all"), "."),
      h(
        "div.matches",
        found.slice((page - 1) * MATCHES_ON_A_PAGE, page * MATCHES_ON_A_PAGE).map((match) =>
          h(
            "div.match",
            { class: [match.length > 1 && "mirror"] },
            match.map((game) => gameCard(game, wanted(game), described)),
          ),
        ),
      ),
      pages > 1 &&
        h(
          "div.pager",
          turn("Previous", page - 1),
          h("span", `Page ${whole(page)} of ${whole(pages)}`),
          turn("Next", page + 1),
        ),
    );
  }

  const gameOf = new Map(games.map((game) => [game.protocol, game.game]));
  const names = {
    notable: (kind) => described.get(kind) ?? kind,
    protocol: (id) => (gameOf.has(id) ? `${titled(gameOf.get(id))}, ${id}` : id),
  };
  const filters = Object.entries(GAME_FILTERS).map(([key, [label, offered, name = names[key]]]) => {
    const values = [...new Set([...games.flatMap(offered), ...(query[key] ? [query[key]] : [])])].sort();
    const narrows = values.length > (["notable", "answer"].includes(key) ? 0 : 1);
    return (
      (narrows || Boolean(query[key])) &&
      chooser(label, [["", "Any"], ...values.map((value) => [value, name(value)])], query[key], (value) =>
        show({ [key]: value, page: null }),
      )
    );
  });
  show();
  return [h("h1", "Games"), notice(partialCopy()), h("div.filters", filters), list];
}

/** Each role in a game, with its team and the entrant that played it. */
function holdings(game) {
  const held = (team) => game[`${team}_roles`].map((role) => ({ entrant: game[team], team, role }));
  return game.mixed_seats ?? ["good", "evil"].flatMap(held);
}

/** The entrants among these seats that played for a team. */
function members(seats, team) {
  return [...new Set(seats.filter((seat) => seat.team === team).map((seat) => seat.entrant))].sort().join(", ");
}

/** The entrant, side and role have to meet in one seat. `match` is the games of this one's deal. */
function fits(game, match, { entrant, side, role, winner, notable, answer, source, protocol, schedule, against, beside }) {
  const is = (wanted, value) => !wanted || wanted === value;
  const seatFits = (held) =>
    is(entrant, held.entrant) &&
    is(side, held.team) &&
    is(role, held.role) &&
    is(against, game[OTHER_SIDE[held.team]]) &&
    (!beside || match.some((other) => other[held.team] === beside));
  return (
    holdings(game).some(seatFits) &&
    is(winner, game.winner ?? "nobody") &&
    (!notable || game.notable.includes(notable)) &&
    (!answer || game.answers.some((given) => given.answer === answer && is(entrant, given.entrant ?? entrant))) &&
    is(source, game.source) &&
    is(protocol, game.protocol) &&
    is(schedule, scheduleOf(game))
  );
}

function gameCard(game, wanted, described) {
  const team = (name) =>
    h(
      "div.team",
      { class: [game.winner === name && "won"] },
      side(name),
      h("span.entrant", game[name] ?? members(holdings(game), name)),
      game.winner === name && h("span.verdict", "won"),
    );
  return h(
    "a.game",
    { href: link(`game/${encodeURIComponent(game.game_id)}`), class: [!wanted && "faded"] },
    team("good"),
    team("evil"),
    game.lone_winners.map(({ entrant, role }) =>
      h("div.team.won", h("span.side", titled(role)), h("span.entrant", entrant), h("span.verdict", "won")),
    ),
    h(
      "p.note",
      game.players ? `${ending(game.reason)} · day ${game.days} · ${titled(game.game)}, ${game.players} players` : game.game,
      game.original_id && ` · ${game.original_id}`,
      game.arm && ` · ${titled(game.arm)} of repeat ${game.repeat}, forked from ${game.parent_id} at SEQ ${game.at_seq}`,
    ),
    game.notable.length > 0 &&
      h(
        "div.chips",
        game.notable.map((kind) => h("span.chip", described.get(kind))),
      ),
  );
}
