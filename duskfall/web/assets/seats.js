// The cards for mixed tables and self-play.
"use strict";

function seatCards(board, own) {
  const [ratings, fit, selfPlay] = [board.seat_ratings, board.seat_fit, board.self_play].map(own);
  return [
    ratings.length > 0 && seatRatingsCard(ratings),
    gapsCard("Gaps in seat rating", ratings, own(board.seat_gaps)),
    fit.length > 0 && seatFitCard(fit),
    selfPlay.length > 0 && selfPlayCard(selfPlay),
  ];
}

function seatRatingsCard(ratings) {
  const grouped = ratings.some((row) => row.component > 1);
  return card(
    "Seat ratings",
    `From complete deals at mixed tables, and any games with people. A team's strength is the mean of its seats' ratings. Intervals are 95%, over deals.${grouped ? " Ratings compare only within a group." : ""}`,
    table(ratings, [
      ...(grouped ? [["Group", (row) => row.component, "group"]] : []),
      ENTRANT,
      ["Rating", (row) => ranged(row, "rating", points)],
      ...(ratings.some((row) => row.rating != null) ? [intervalColumn(ratings, "rating", points, [])] : []),
      ["Deals", (row) => whole(row.deals)],
      ["Seats", (row) => whole(row.seats)],
      ["Fallbacks", (row) => whole(row.fallbacks)],
      ["", (row) => row.note, "text"],
    ]),
  );
}

function seatFitCard(sides) {
  const gain = (key) => (row) => row[key] != null && ranged(row, key, signed);
  return card(
    "How well the mean fits",
    "Mixing is what a team of several entrants gains over a team of one with the same mean rating.",
    table(sides, [
      ...(sides.some((row) => row.component > 1) ? [["Group", (row) => row.component, "group"]] : []),
      ["Side", (row) => side(row.side), "text"],
      ["Advantage", gain("advantage")],
      ["Mixing", gain("mixing")],
      ["Mixed teams", (row) => whole(row.mixed_teams)],
      ["Single teams", (row) => whole(row.single_teams)],
      ["", (row) => row.note, "text"],
    ]),
  );
}

function selfPlayCard(entrants) {
  return card(
    "Self-play",
    "Only the games in which one entrant filled every seat, so these are no ranking.",
    table(entrants, [
      ["Entrant", (row) => gamesLink(row, { entrant: row.entrant, schedule: "self-play" }, row.entrant), "name"],
      ["Games", (row) => whole(row.games)],
      ["Good won", (row) => whole(row.good_wins)],
      ["Evil won", (row) => whole(row.evil_wins)],
      ["Good's share", (row) => ranged(row, "good_win_rate", percentTo(0))],
    ]),
  );
}
