-- Each utterance and `strategy`, which is `given` if any sentence has it.
SELECT game_id, seq, labeller, strategy, bool_or(list_contains(strategies, strategy)) AS given
FROM labels, unnest([
    'Identity Declaration', 'Accusation', 'Interrogation', 'Call for Action', 'Defense', 'Evidence'
]) AS each (strategy)
WHERE seq IS NOT NULL
GROUP BY ALL
HAVING count(strategies) = count(*)
