-- Sets up what queries/leaderboard.sql uses, then lists what heads each game and protocol's block.
CREATE TEMP MACRO span(low, high) AS if(low = high, 'fixed', round(low)::INTEGER || ' to ' || round(high)::INTEGER);

CREATE TEMP TABLE figures AS
SELECT *, row_number() OVER (PARTITION BY game, protocol ORDER BY component, rank, rating DESC, entrant) AS place
FROM leaderboard;

SELECT game, protocol, matches, components, scale FROM fitted_pools ORDER BY game, protocol
