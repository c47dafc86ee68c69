-- Each `seat` as dealt, and after each change. A row holds from the event `seq` to just before `until_seq`.
-- - `side`: The team that it plays for, though its card may have changed unseen.
-- - `alive`, `seems_alive`: In truth, and to the table. Measures go by the second.
-- - `cause`: What brought the change, such as `execution`, `demon`, `exile` or a role's id. Null as dealt.
FROM parts
