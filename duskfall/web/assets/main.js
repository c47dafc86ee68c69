// Draws the page that the address names.
"use strict";

const PAGES = new Map([
  ["leaderboard", leaderboardPage],
  ["comparisons", comparisonsPage],
  ["forks", forksPage],
  ["quiz", quizPage],
  ["games", gamesPage],
  ["game", replayPage],
  ...(window.STATIC
    ? []
    : [
        ["live", livePage],
        ["sql", sqlPage],
        ["people", peoplePage],
      ]),
]);

let about = { titles: {}, endings: {} };
let leaving = new AbortController();

/** How far each entry of the history was scrolled. Pages are drawn too late for the browser to restore that. */
const scrolled = new Map();
let entry;
history.scrollRestoration = "manual";

function titleOf(name) {
  if (name === "leaderboard" && about.holds?.games && !about.holds.ratings) return "Statistics";
  return name === "sql" ? "SQL" : name === "game" ? "Games" : titled(name);
}

/** A page has a tab if it has something to show, or if a run may give it something. A person's link opens replays alone. */
function drawTabs(current) {
  const { holds, people, seat } = about;
  const awaited = !window.STATIC && !holds?.games && !holds?.quiz;
  const shown = { ...holds, leaderboard: holds?.statistics || awaited, games: holds?.games || awaited, live: true, sql: true, people };
  fill(
    document.querySelector("nav"),
    [...PAGES.keys()]
      .filter((name) => !seat && shown[name])
      .map((name) => h("a", { href: link(name), "aria-current": titleOf(name) === titleOf(current) && "page" }, titleOf(name))),
  );
  if (seat) document.querySelector(".brand").href = "./";
}

/** The page to open on: the first that has a result, or else the games themselves. A few need no list, so it opens one. */
async function home(query) {
  const { ratings, comparisons, forks, quiz, games, few_games } = about.holds ?? {};
  if (query.protocol || (ratings && ratedRows(await data.page("leaderboard")).length)) return "leaderboard";
  if (comparisons && (await data.page("comparisons")).comparisons.length) return "comparisons";
  if (forks || quiz) return forks ? "forks" : "quiz";
  const [first] = few_games ? (await data.page("games")).games : [];
  return first ? `game/${encodeURIComponent(first.game_id)}` : games || window.STATIC ? "games" : "live";
}

const notFound = () => emptyState("There is no such page", h("a", { href: link("") }, "Go to the first page"));

async function route() {
  scrolled.set(entry, scrollY);
  history.replaceState((entry = history.state ?? Math.random()), "");
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, path, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const query = Object.fromEntries(new URLSearchParams(search));
  const main = fill(document.querySelector("main"), loading());
  let contents;
  try {
    about = about.name ? about : await data.page("about");
    document.querySelector("#folder").textContent = about.name;
    drawTabs(path.split("/")[0]);
    const [, name, id] = (path || (await home(query))).match(/^([^/]*)\/?(.*)$/s);
    if (about.partial) copied ??= await gameList();
    if (signal.aborted) return;
    drawTabs(name);
    document.title = `${PAGES.has(name) ? titleOf(name) : "Not found"} · Duskfall`;
    contents = await (PAGES.get(name) ?? notFound)({ id: decodeURIComponent(id), query, signal });
  } catch (error) {
    contents = errorState(error, route);
  }
  if (signal.aborted) return;
  fill(main, contents);
  const top = scrolled.get(entry) ?? 0;
  scrollTo(0, top);
  if (scrollY >= top) return;
  while (stillLoading.size) await Promise.all(stillLoading); // a card that arrives may begin to load another
  if (!signal.aborted) scrollTo(0, top);
}

addEventListener("hashchange", route);
route();
