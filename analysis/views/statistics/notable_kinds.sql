-- Each `kind`, with the `role` that it needs, if any, and a `description`.
--
-- `parts` holds each game's measures/notable_kinds.sql.
SELECT game, kind, role, description FROM parts
