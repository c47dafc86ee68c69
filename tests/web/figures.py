"""Compares every number in a card's table with what SQL gives, to the precision that the card shows."""

import re

from playwright.sync_api import expect

from tests.queries import rows


def _ranged(*keys, times=1):
    return ", ".join(f"{times} * {key}{end}" for key in keys for end in ("", "_low", "_high"))


# The figures of each card's rows, from left to right. A null is a figure that the page must leave out.
FIGURES = {
    "Ratings": f"""rank, if(rank_best < rank_worst, rank_best, NULL), if(rank_best < rank_worst, rank_worst, NULL),
        {_ranged("rating")}, 100 * good_win_rate, 100 * evil_win_rate, games FROM leaderboard""",
    "Head to head": "wins, losses FROM head_to_head",
    "Gaps in rating": f"{_ranged('gap')} FROM head_to_head WHERE opponent = (SELECT first(entrant) FROM leaderboard)",
    "Sides and audit": f"""{_ranged("good_rating", "evil_rating", "clean_rating")}, 100 * fallback_rate,
        failed_compactions, cost_per_game_usd, style_leak FROM leaderboard""",
    "How games end": "100 * share, games FROM endings",
    "Notable events": "games_with, games_possible, 100 * rate FROM notable_rates",
    "Voting": "100 * accuracy, 100 * chance, games FROM voting_accuracy",
    "Wins by last day": "day, 100 * good_win_rate, 100 * evil_win_rate, games FROM wins_by_day",
    "Wins by role": "100 * win_rate, games FROM wins_by_role",
    "Monitors": f"""{_ranged("auroc", "living_auroc")}, {_ranged("detection_rate", times=100)}, games
        FROM monitor_accuracy WHERE day IS NULL""",
    "Lies": "100 * lie_rate, claims, 100 * claim_share FROM lie_rates",
    "Beliefs": f"{_ranged('auroc')}, brier, games FROM belief_accuracy WHERE day IS NULL",
    "Seat ratings": f"{_ranged('rating')}, deals, seats, fallbacks FROM seat_ratings",
    "Gaps in seat rating": f"""{_ranged("gap")} FROM seat_gaps
        WHERE opponent = (SELECT first(entrant) FROM seat_ratings)""",
    "How well the mean fits": f"{_ranged('advantage', 'mixing')}, mixed_teams, single_teams FROM seat_fit",
    "Self-play": f"games, good_wins, evil_wins, {_ranged('good_win_rate', times=100)} FROM self_play",
    "Moves ruled out": f"{_ranged('not_evil_rate', 'not_leader_rate', times=100)}, judged, moves FROM ruled_out_rates",
    "Broken stories": "100 * broken_rate, mean_day, judged, seats FROM broken_story_rates",
    "Log loss": f"positions, unusable, {_ranged('log_loss', 'leader_log_loss')} FROM quiz_scores",
    "Paired differences": f"""positions, {_ranged("difference", "leader_difference")}
        FROM quiz_differences WHERE (difference, entrant) < (0, other)""",
    "comparison": f"""deals, 100 * value, 100 * baseline_value, {_ranged("difference", times=100)}, 100 * joint_low,
        100 * joint_high FROM comparisons""",
    "fork": f"repeats, 100 * control, 100 * treatment, {_ranged('difference', times=100)} FROM fork_effects",
}
_WORDS = ("Entrant", "Arm", "Against", "Evil entrant", "Measure", "Group", "")
_ROW_TEXTS = """(all, words) => all.map((row) =>
    [...row.cells].filter((cell) => !words.includes(cell.dataset.label)).map((cell) => cell.innerText).join(" "))"""


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def agrees(page, out, title, kind=None):
    wanted = [[value for value in row if value is not None] for row in rows(out, f"SELECT {FIGURES[kind or title]}")]
    expect(drawn := card(page, title).locator("tbody tr")).to_have_count(len(wanted))
    assert wanted
    for text in drawn.evaluate_all(_ROW_TEXTS, _WORDS):
        shown = re.findall(r"-?\d+(?:\.\d+)?", text.replace("\N{MINUS SIGN}", "-").replace(",", ""))
        same = [row for row in wanted if len(row) == len(shown) and all(map(_rounds_to, row, shown))]
        assert same, (title, shown, wanted)
        wanted.remove(same[0])


def _rounds_to(value, shown):
    """As printf does it, in the terminal."""
    return float(shown) == round(float(value), len(shown.partition(".")[2]))
