-- What `duskfall fork` prints, out of 100.

-- name: changes
SELECT
    concat_ws(', ', 'Game ' || parent_id || ' at SEQ ' || at_seq, player, 'until the ' || if(until = 'end', 'end', until || ' ends')),
    concat_ws(' and ', 'the move ' || move, 'the seats ' || seats), fork_id, bool_or(arm = 'treatment')
FROM forks
GROUP BY parent_id, at_seq, player, until, move, seats, fork_id
ORDER BY parent_id, at_seq, fork_id

-- name: effects
SELECT
    measure || coalesce(' (' || judge || ')', '') AS measure, repeats, printf('%.1f', 100 * control) AS control, printf('%.1f', 100 * treatment) AS treatment,
    printf('%+.1f', 100 * difference) AS difference,
    printf('%+.1f to %+.1f', 100 * difference_low, 100 * difference_high) AS "95% interval"
FROM fork_effects
WHERE fork_id = $1
ORDER BY rowid

-- name: unchanged
SELECT measure || coalesce(' (' || judge || ')', '') AS measure, count(*) AS repeats, printf('%.1f', 100 * avg(value)) AS control
FROM (SELECT *, row_number() OVER () AS place FROM fork_outcomes)
WHERE fork_id = $1
GROUP BY measure, judge
ORDER BY min(place)

-- name: pooled
SELECT
    change, until, measure || coalesce(' (' || judge || ')', '') AS measure, parents, positions, repeats, printf('%.1f', 100 * control) AS control,
    printf('%.1f', 100 * treatment) AS treatment, printf('%+.1f', 100 * difference) AS difference,
    printf('%+.1f to %+.1f', 100 * difference_low, 100 * difference_high) AS "95% interval"
FROM pooled_fork_effects
WHERE positions > 1
ORDER BY change, until, rowid
