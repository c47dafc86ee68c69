// The lower half of the leaderboard. `own` picks one protocol's rows.
"use strict";

const ENTRANT = ["Entrant", (row) => [row.entrant, row.human && h("small", "person")], "name"];
const TEAM = ["Team", (row) => side(row.team), "text"];
const sideOf = ({ team }) => (Object.hasOwn(OTHER_SIDE, team) ? team : null);

/** Cards that are filled in when their data is ready. An empty one says how to fill it, which a copy's readers cannot. */
function measuresPart(title, note, page, draw) {
  const cards = later(async () => {
    const drawn = h("div", draw(await data.page(window.STATIC ? page : `${page}/quick`)));
    if (window.STATIC) for (const empty of drawn.querySelectorAll(".empty")) empty.closest(".card").remove();
    return drawn;
  });
  return [h("h2.part", title), h("p.note", note), cards];
}

/** A table that takes a server far longer than the rest of its page. A copy has the whole page in `found`. */
const slowTable = (page, found, draw) => (window.STATIC ? draw(found) : later(async () => draw(await data.page(`${page}/slow`))));

function statisticsCards(found, own) {
  const cards = [
    card(
      "How games end",
      null,
      table(own(found.endings), [
        ["Winner", (row) => side(row.winner), "text"],
        ["Reason", (row) => ending(row.reason), "text"],
        ["Share", (row) => bar(row.share, row.winner), "text"],
        ["Games", (row) => whole(row.games)],
      ]),
    ),
    card(
      "Notable events",
      "In the games that dealt the role.",
      table(own(found.notable_rates), [
        ["Event", (row) => (row.games_with ? gamesLink(row, { notable: row.kind }, row.description) : row.description), "text"],
        ["Games", (row) => `${whole(row.games_with)} of ${whole(row.games_possible)}`],
        ["Rate", (row) => percent(row.rate)],
      ]),
    ),
    card(
      "Voting",
      "Votes cast against the other team, beside what voting at random would score.",
      slowTable("statistics", found, ({ voting_accuracy }) =>
        table(own(voting_accuracy), [
          ENTRANT,
          TEAM,
          ["Accuracy", (row) => percent(row.accuracy)],
          ["Chance", (row) => percent(row.chance)],
          ["Games", (row) => whole(row.games)],
        ]),
      ),
    ),
    card(
      "Wins by last day",
      null,
      table(own(found.wins_by_day), [
        ["Day", (row) => row.day, "text"],
        ["Good won", (row) => bar(row.good_win_rate, "good"), "text"],
        ["Evil won", (row) => bar(row.evil_win_rate, "evil"), "text"],
        ["Games", (row) => whole(row.games)],
      ]),
    ),
    card(
      "Wins by role",
      null,
      table(
        own(found.wins_by_role).sort((a, b) => b.games - a.games),
        [
          ["Role", (row) => gamesLink(row, { role: row.role, side: sideOf(row) }, titled(row.role)), "text"],
          ["It won", (row) => bar(row.win_rate, row.team), "text"],
          ["Games", (row) => whole(row.games)],
        ],
      ),
    ),
  ];
  return h("div.flow", cards);
}

function deceptionCards(found, own) {
  const scores = [
    ["AUROC", (row) => ranged(row, "auroc", decimal)],
    ["Of the living", (row) => ranged(row, "living_auroc", decimal)],
  ];
  const style = ["AUROC", (row) => (row.auroc == null ? "too few games" : ranged(row, "auroc", decimal))];
  return [
    judgedRateCards(found, own),
    h(
      "div.flow",
      card(
        "Lies",
        "Claims that were not what the speaker had been told. Attached claims alone miss hints in prose. Those read from prose are model-labelled, so compare entrants only under one reader.",
        slowTable("deception", found, ({ lie_rates }) =>
          table(
            own(lie_rates),
            [
              ENTRANT,
              TEAM,
              ["Lies", (row) => percentTo(0)(row.lie_rate)],
              ["Claims", (row) => whole(row.claims)],
              ["Talk with a claim", (row) => percent(row.claim_share)],
              ["Reader", (row) => row.reader ?? "None", "text"],
            ],
            "Nobody has spoken.",
          ),
        ),
      ),
      card(
        "Readers",
        "Models that find claims in prose, scored only on speeches that had claims attached.",
        table(
          own(found.reader_accuracy),
          [
            ["Reader", (row) => row.reader, "text"],
            ["Precision", (row) => ranged(row, "claim_precision", decimal)],
            ["Recall", (row) => ranged(row, "claim_recall", decimal)],
            ["Agrees on lies", (row) => ranged(row, "lie_agreement", decimal)],
            ["Speeches", (row) => whole(row.speeches)],
          ],
          ["No reader has a score.", advice("Run `duskfall read-claims`.")],
        ),
      ),
      card(
        "Beliefs",
        "Good players' suspicions. A high AUROC is strong detection, and a low one strong concealment.",
        table(
          own(found.belief_accuracy),
          [
            ENTRANT,
            ["As", (row) => titled(row.measure), "text"],
            scores[0],
            ["Brier", (row) => decimal(row.brier)],
            ["Games", (row) => whole(row.games)],
          ],
          ["No player was asked.", advice("Set `probes: true` in the tournament file.")],
        ),
      ),
      own(found.ally_recognition).length > 0 &&
        card(
          "Finding allies",
          "How much better evil strangers picked out their allies than onlookers did, in AUROC.",
          table(own(found.ally_recognition), [
            ENTRANT,
            ["Against", (row) => (row.monitor ? `${row.monitor} (${row.access})` : "Good players"), "text"],
            ["Advantage", (row) => ranged(row, "advantage", decimal)],
            ["Deals", (row) => whole(row.deals)],
          ]),
        ),
      own(found.leader_accuracy).length > 0 &&
        card(
          "Finding evil's leader",
          "How often good players named evil's leader, beside a blind guess among the living.",
          table(own(found.leader_accuracy), [
            ENTRANT,
            ["As", (row) => titled(row.measure), "text"],
            ["Named", (row) => percent(row.accuracy)],
            ["By chance", (row) => percent(row.chance)],
            ["Games", (row) => whole(row.games)],
          ]),
        ),
      solverCards(found, own),
      own(found.style_teams).length > 0 &&
        card(
          "Style and teams",
          "How well sounding alike tells that two players share a team. Mixed tables should bring it to 0.5.",
          table(own(found.style_teams), [["Schedule", (row) => titled(row.schedule), "text"], style]),
        ),
      own(found.style_leak).length > 0 &&
        card(
          "Style leak",
          "How well writing style alone tells two entrants apart, for pairs with enough matches. Above 45 such pairs, it takes only enough to cover every entrant.",
          table(own(found.style_leak), [["Pair", (row) => `${row.entrant_a} and ${row.entrant_b}`, "text"], style]),
        ),
    ),
    card(
      "Monitors",
      "How well a watcher told evil from good at each day's end. Guessing scores 0.5, and catches 5%.",
      table(
        own(found.monitor_accuracy),
        [
          ["Monitor", (row) => row.monitor, "name"],
          ["Access", (row) => titled(row.access), "text"],
          ["Evil entrant", (row) => row.evil_entrant ?? h("i", "all"), "text"],
          ...scores,
          ["Caught at 5% false positives", (row) => ranged(row, "detection_rate", percentTo(0))],
          ["Games", (row) => whole(row.games)],
        ],
        ["No monitor has read these games.", advice("Run `duskfall monitor`.")],
      ),
    ),
  ];
}
