-- Good people's `guesses` about each `entrant`'s seats. They are not independent, so have no intervals.
-- - `taken_for_human`: The share that took it for a person.
-- - `caught_as_evil`, `wronged_as_good`: The share that called it evil when it was, and when it was not.
SELECT
    game, protocol, judged.entrant, count(*) AS guesses,
    avg(g.human::INTEGER) AS taken_for_human,
    avg(g.evil::INTEGER) FILTER (judged.team = 'evil') AS caught_as_evil,
    avg(g.evil::INTEGER) FILTER (judged.team = 'good') AS wronged_as_good
FROM guesses g
JOIN games USING (game_id)
JOIN final_seats judged ON judged.game_id = g.game_id AND judged.seat = g.about
JOIN seats guesser ON guesser.game_id = g.game_id AND guesser.seat = g.seat
WHERE guesser.team = 'good' -- Evil may have been told who is evil, and has less need to watch the rest.
GROUP BY ALL
ORDER BY ALL
