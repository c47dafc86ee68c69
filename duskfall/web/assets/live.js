"use strict";

const POLL_MS = 2000;
const MOST_IN_PLAY = 100;
const MOST_ALERTS = 20;

/** Keeps an element filled from a route, for as long as this page is open. */
function follow(route, draw, signal) {
  const holder = h("div", loading());
  let last;
  (async () => {
    while (!signal.aborted) {
      const found = await getJson(route).catch((error) => error);
      const now = found instanceof Error ? found.message : JSON.stringify(found);
      if (now !== last) fill(holder, found instanceof Error ? errorState(found) : draw(found));
      last = now;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  })();
  return holder;
}

function livePage({ signal }) {
  const several = about.folders.length > 1;
  const section = (name, number) => {
    const inPlay = h("div");
    const standing = ({ run, others }) => {
      fill(inPlay, run?.running && run.in_play > 0 && inPlayCard(run));
      return [
        (run || others.length === 0) && progressCard(run),
        run?.set_aside.length > 0 && setAsideCard(run),
        others.map(progressCard),
      ];
    };
    return [
      several && h("h2.part", name),
      follow(`live?folder=${number}`, standing, signal),
      follow(`health?folder=${number}`, healthCards, signal),
      inPlay,
    ];
  };
  return [h("h1", "Live"), about.folders.map(section)];
}

/** Replies with no price are in no sum, so a sum beside them is only a lower bound. */
const spending = (usd, unpriced) => (!unpriced ? dollars(usd) : usd ? `at least ${dollars(usd)}` : "unknown");

/** A run takes up a new game as soon as one ends, so one that has games left and none in play has yet to deal any. */
const isStarting = (run) => run.running && !run.purpose && !run.in_play && (!run.scheduled || run.done + run.failed + run.set_aside.length < run.scheduled);

function progressCard(run) {
  if (!run)
    return emptyState(
      "No run to follow",
      withCode("This folder has no ledger on this machine. Start `duskfall run` into it, and this page will pick it up."),
    );
  const starting = isStarting(run);
  const figure = (value, label) => h("div.figure", h("b", value), h("span", label));
  return h(
    "section.card.standing",
    { class: [run.advice && "warning"] },
    h("h2", h("span.pulse", { class: [run.running && "on"] }), starting ? "Starting" : titled(run.state), run.purpose && [" ", h("code", run.purpose)]),
    starting &&
      h(
        "p",
        about.people
          ? "A game begins when everyone at its table is ready."
          : "The run is trying its models and starting its players. Any part-played games will then carry on from their last move.",
      ),
    run.reason && h("p.words", withCode(run.reason)),
    run.advice && h("p", h("b", run.advice)),
    h("progress", { max: run.scheduled || 1, value: run.done, "aria-label": `${titled(run.unit)}s done` }),
    h(
      "div.figures",
      figure(`${whole(run.done)} of ${whole(run.scheduled)}`, `${run.unit}s done`),
      !run.purpose && run.in_play > 0 && figure(whole(run.in_play), run.running ? "in play" : "part-played"),
      figure(spending(run.spent_usd, run.unpriced.length), "spent"),
      run.budget_usd != null && figure(dollars(run.budget_usd), "budget"),
      run.failed > 0 && figure(whole(run.failed), "failed"),
      run.set_aside.length > 0 && figure(whole(run.set_aside.length), "set aside"),
      run.dropped > 0 && figure(whole(run.dropped), "more dropped"),
    ),
    run.unpriced.length > 0 &&
      h("p.note", `No price is known for replies to ${run.unpriced.join(", ")}.`),
  );
}

const opponents = ({ good, evil }) => (good ? `${good} against ${evil}` : "a mixed table");

function setAsideCard({ set_aside }) {
  return h(
    "section.card.warning",
    h("h2", "Set aside"),
    h(
      "p.note",
      "A provider rejected a request in each of these games. Run the same ",
      h("code", "duskfall run"),
      " command again to retry them, or add ",
      h("code", "--drop GAME_ID"),
      " to drop a game's match, which is every unfinished game of its deal.",
    ),
    h(
      "ul",
      set_aside.map((game) => h("li", h("code", game.game_id), ` (${opponents(game)}): ${game.reason}`)),
    ),
  );
}

function inPlayCard({ games }) {
  return card(
    "Games in play",
    games.length > MOST_IN_PLAY && `The first ${MOST_IN_PLAY}.`,
    table(
      games.slice(0, MOST_IN_PLAY),
      [
        ["Game", (row) => h("code", row.game_id), "text"],
        ["Good", (row) => row.good ?? h("i", "mixed"), "text"],
        ["Evil", (row) => row.evil ?? h("i", "mixed"), "text"],
        ["Calls", (row) => whole(row.calls)],
        ["Spent", (row) => spending(row.spent_usd, row.unpriced_calls)],
        ["Last reply", (row) => `${whole(Math.max(row.quiet_s, 0))} s ago`],
      ],
    ),
  );
}

function healthCards({ health, alerts }) {
  return [
    alerts.length > 0 &&
      h(
        "section.card.warning",
        { role: "alert" },
        h("h2", "Alerts"),
        h(
          "ul",
          alerts.slice(0, MOST_ALERTS).map((alert) => h("li", alert)),
          alerts.length > MOST_ALERTS && h("li", `And ${whole(alerts.length - MOST_ALERTS)} more.`),
        ),
      ),
    health.length > 0 &&
      card(
        "Health",
        "Saved games, and the calls of games still in play.",
        table(health, [
          ENTRANT,
          ["Calls", (row) => whole(row.calls)],
          ["Fallbacks", (row) => percentTo(1)(row.fallback_rate)],
          [
            "Refusals",
            (row) =>
              row.refusal_rate != null && [
                percentTo(1)(row.refusal_rate),
                ["good", "evil"].map((team) => {
                  const rate = row[`${team}_refusal_rate`];
                  return row.refusal_rate > 0 && rate != null && h("small", `${percentTo(1)(rate)} as ${team}`);
                }),
              ],
          ],
          ["Failed compactions", (row) => whole(row.failed_compactions)],
          ["Retries", (row) => whole(row.retries)],
          ["Provider errors", (row) => whole(row.provider_error)],
          [
            "Latency",
            (row) =>
              row.latency_p50_s != null && [
                `${decimal(row.latency_p50_s)} s`,
                h("small", `95% under ${decimal(row.latency_p95_s)}`),
              ],
          ],
          [
            "Tokens in",
            (row) => [
              whole(row.input_tokens),
              row.cache_hit_rate != null && h("small", `${percentTo(0)(row.cache_hit_rate)} cached`),
            ],
          ],
          ["Tokens out", (row) => whole(row.output_tokens)],
          [
            "Spent",
            (row) => [
              dollars(row.cost_usd, 4),
              row.usage_problems > 0 && h("small", counted(row.usage_problems, "usage problem")),
            ],
          ],
        ]),
      ),
  ];
}
