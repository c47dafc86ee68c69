-- Who leads evil after each event, with `seq` 0 for the deal. Of several Demons, it is the first in seat order.
--
-- Each game that has a leader gives its own rows.
SELECT parts.game, protocol, game_id, seq, player FROM parts JOIN games USING (game_id)
