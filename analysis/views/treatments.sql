-- Each `entrant`'s treatments, with their `value`.
-- - `treatment`: `instructions`, `instructions as good`, `instructions as evil`, `memory` or `agent`.
SELECT entrant, unnest(each)
FROM (
    SELECT entrant, unnest([
        {treatment: 'instructions', value: if(good_instructions = evil_instructions, good_instructions, NULL)},
        {treatment: 'instructions as good', value: nullif(good_instructions, evil_instructions)},
        {treatment: 'instructions as evil', value: nullif(evil_instructions, good_instructions)},
        {treatment: 'memory', value: memory},
        {treatment: 'agent', value: agent}
    ]) AS each
    FROM entrants
)
WHERE each.value IS NOT NULL
ORDER BY entrant, each.treatment
