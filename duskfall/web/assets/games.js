// The list of games, its filters, and the links that lead to it from figures.
"use strict";

const MATCHES_ON_A_PAGE = 20;
const OTHER_SIDE = { good: "evil", evil: "good" };

/** Each filter's label, the values that a game offers it, and how a value is written. One that offers none is for
 * links alone, and shows only while it is in use. */
const GAME_FILTERS = {
  entrant: ["Entrant", (game) => holdings(game).map((held) => held.entrant), String],
  side: ["Seat's side", () => ["good", "evil"], titled],
  result: ["Seat's result", () => ["won", "lost"], titled],
  role: ["Role", (game) => [...game.good_roles, ...game.evil_roles], titled],
  dealt: ["Dealt card", (game) => game.mixed_seats?.flatMap((seat) => seat.dealt ?? []) ?? [], titled],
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

/** The games of a partial copy, which may hold none of those behind a figure. */
let copied;

/** A link to the games behind a row of figures. Figures leave out imports and forks, and never pool protocols. */
function gamesLink(row, filters, text) {
  const query = { ...filters, source: isTable(row) ? "outcomes" : "duskfall", protocol: row.protocol };
  return copied && !copied.games.some((game) => copied.fits(game, query)) ? text : h("a", { href: link("games", query) }, text);
}

async function gameList() {
  const { games, notable_kinds, answers } = await data.page("games");
  const judged = groupBy(
    answers.flatMap(({ answer, given }) => given.map((each) => ({ ...each, answer }))),
    (each) => each.game_id,
  );
  for (const game of games) game.answers = judged.get(game.game_id) ?? [];
  const matches = groupBy(games, (game) => game.match_id);
  const described = new Map(notable_kinds.map((row) => [row.kind, row.description]));
  return { games, matches, described, fits: (game, query) => fits(game, matches.get(game.match_id), query) };
}

async function gamesPage({ query }) {
  const { games, matches, described, fits } = await gameList();
  if (!games.length) return emptyState("No games yet", advice("A run saves its finished games at least once a minute."));
  const gameOf = new Map(games.map((game) => [game.protocol, game.game]));
  const names = {
    notable: (kind) => described.get(kind) ?? kind,
    protocol: (id) => (gameOf.has(id) ? `${titled(gameOf.get(id))}, ${id}` : id),
  };
  const written = (key, value) => (GAME_FILTERS[key][2] ?? names[key])(value);
  const wanted = (game) => fits(game, query);
  const list = h("div");

  function show(change) {
    if (change) remember("games", Object.assign(query, change));
    const found = [...matches.values()].filter((match) => match.some(wanted));
    const pages = Math.max(1, Math.ceil(found.length / MATCHES_ON_A_PAGE));
    const page = Math.min(Math.max(parseInt(query.page) || 1, 1), pages);
    const turn = (text, to) =>
      h("button", { disabled: to < 1 || to > pages, onclick: () => (show({ page: to }), scrollTo(0, 0)) }, text);
    // A menu has no room for a long choice, so each is also written out.
    const chosen = Object.entries(GAME_FILTERS).filter(([key]) => query[key]);
    fill(
      list,
      h("div.chips.chosen", chosen.map(([key, [label]]) => h("span.chip", `${label}: ${written(key, query[key])}`))),
      h(
        "p.note",
        { role: "status" },
        `${counted(games.filter(wanted).length, "game")}.`,
        found.some((match) => match.length > 1) && " The games in one box share a deal.",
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

  const filters = Object.entries(GAME_FILTERS).map(([key, [label, offered]]) => {
    const values = [...new Set([...games.flatMap(offered), ...(query[key] ? [query[key]] : [])])].sort();
    const narrows = values.length > (["notable", "answer"].includes(key) ? 0 : 1);
    return (
      (narrows || Boolean(query[key])) &&
      chooser(label, [["", "Any"], ...values.map((value) => [value, written(key, value)])], query[key], (value) =>
        show({ [key]: value, page: null }),
      )
    );
  });
  show();
  return [
    h("h1", "Games"),
    games.some(hasReplay) && h("p.note", "Choose a game to replay it, as the storyteller or any one player saw it."),
    notice(partialCopy()),
    h("div.filters", filters),
    list,
  ];
}

/** Each role as held at the end, with its team, the entrant that played it, and whether it won. */
function holdings(game) {
  // A table of outcomes may name no role.
  const roles = (team) => (game[`${team}_roles`].length || hasReplay(game) ? game[`${team}_roles`] : [null]);
  const held = (team) => roles(team).map((role) => ({ entrant: game[team], team, role, won: game.winner === team }));
  return game.mixed_seats ?? ["good", "evil"].flatMap(held);
}

/** The entrants among these seats that played for a team. */
function members(seats, team) {
  return [...new Set(seats.filter((seat) => seat.team === team).map((seat) => seat.entrant))].sort().join(", ");
}

/** The entrant, side, result, role and dealt card have to meet in one seat. `match` is the games of this one's deal. */
function fits(game, match, query) {
  const { entrant, side, result, role, dealt, winner, notable, answer, source, protocol, schedule, against, beside } = query;
  const is = (wanted, value) => !wanted || wanted === value;
  const seatFits = (held) =>
    is(entrant, held.entrant) &&
    is(side, held.team) &&
    is(result, held.won ? "won" : "lost") &&
    is(role, held.role) &&
    is(dealt, held.dealt ?? held.role) &&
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

const hasReplay = (game) => game.source !== "outcomes";

function gameCard(game, wanted, described) {
  // Where one entrant fills every seat, its name does not tell one game from another, and the roles do.
  const roles = (name) => game.good && game.good === game.evil && h("small.roles", game[`${name}_roles`].filter(Boolean).map(titled).join(", "));
  const team = (name) =>
    h(
      "div.team",
      { class: [game.winner === name && "won"] },
      side(name),
      h("span.entrant", game[name] ?? members(holdings(game), name)),
      game.winner === name && h("span.verdict", "won"),
      roles(name),
    );
  return h(
    "a.game",
    { href: hasReplay(game) && link(`game/${encodeURIComponent(game.game_id)}`), class: [!wanted && "faded"] },
    team("good"),
    team("evil"),
    game.lone_winners.map(({ entrant, role }) =>
      h("div.team.won", h("span.side", titled(role)), h("span.entrant", entrant), h("span.verdict", "won")),
    ),
    h(
      "p.note",
      game.players ? `${ending(game.reason)} · day ${game.days} · ${titled(game.game)}, ${game.players} players` : game.game,
      game.people > 0 && ` · ${counted(game.people, "person", "people")} played`,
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
