-- description: One row per Castellan session. Its stream and its status line share no id, so sessions that overlap in
--   time on one host form a pool, whose accounts describe the same spend.
-- only if: select count(*) from contexts where source glob 'castellan*' having min(source) < max(source)
-- returns: session varchar, pool varchar

with spans as (
    select session, min(host) as host, min(at_us) as first_us, max(at_us) as last_us
    from rollup_increments
    where account like 'castellan%' and at_us is not null
    group by session
),

opened as (
    select
        *,
        first_us <= max(last_us) over (
            partition by host order by first_us, session rows between unbounded preceding and 1 preceding
        ) as overlaps_earlier
    from spans
)

select
    session,
    concat_ws(
        ' ', 'castellan', host,
        count(case when overlaps_earlier then null else 1 end) over (partition by host order by first_us, session)
    ) as pool
from opened
