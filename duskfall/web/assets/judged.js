// The answers of `duskfall judge`: beside what they are about in a replay, and as rates.
"use strict";

const judgedLine = ({ question, judge, answer, reason }) =>
  h("p.judged", h("span.chip.strategy", `${question}: ${answer ?? "unanswered"} `, h("small", judge)), reason && ` ${reason}`);

const judgedCard = ({ judged }) =>
  judged &&
  card(
    "What judges made of the seats and the game",
    null,
    table(judged, [
      ["About", (row) => row.player ?? h("i", "the game"), "name"],
      ["Answer", judgedLine, "text"],
    ]),
  );

function judgedRateCards(found, own) {
  const [rates, agreement] = [own(found.judged_rates), own(found.judge_agreement)];
  const judge = ["Judge", (row) => row.judge, "text"];
  const labels = ["Labels", (row) => whole(row.labels)];
  const share = (title, name) => [title, (row) => row[name] != null && ranged(row, name, percentTo(1))];
  function asked(row) {
    if (row.option == null) return [row.question, row.mean != null && h("small", `mean ${decimal(row.mean)}`)];
    const answer = `${row.question}: ${row.option}`;
    return row.rate ? gamesLink(row, { answer, entrant: row.entrant }, answer) : answer;
  }
  return [
    rates.length > 0 &&
      card(
        "Judged rates",
        "The share of answered items, or how far up its scale the mean lies. A rate is model-labelled, and only a corrected one allows for the judge's errors.",
        table(rates, [
          ["Question", asked, "text"],
          judge,
          ["Entrant", (row) => row.entrant ?? h("i", "whole games"), "name"],
          ["Items", (row) => whole(row.items)],
          ["Unanswered", (row) => whole(row.unanswered)],
          ...(rates.some((row) => row.no_reasoning) ? [["No reasoning", (row) => whole(row.no_reasoning)]] : []),
          share("Rate", "rate"),
          ...(agreement.length ? [labels, share("Corrected", "corrected")] : []),
        ]),
      ),
    agreement.length > 0 &&
      card(
        "Judges against labels",
        "Only labels of a random sample correct a rate.",
        table(agreement, [
          ["Question", (row) => row.question, "text"],
          judge,
          ["Chosen", (row) => (row.sampled ? "At random" : "Otherwise"), "text"],
          labels,
          share("Agreement", "agreement"),
          share("Precision", "yes_precision"),
          share("Recall", "yes_recall"),
        ]),
      ),
  ];
}
