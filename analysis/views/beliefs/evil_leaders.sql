-- Who leads evil after each event: of several Demons, the first in seat order. `seq` 0 is the deal.
--
-- Each game that has a leader gives its own rows.
SELECT parts.game, protocol, game_id, seq, player FROM parts JOIN games USING (game_id)
