-- description: One row per file's part of a Castellan episode that has no id, with the episode that it belongs to.
-- only if: select 1 from contexts where source = 'castellan-stream' and session is null
-- returns: series varchar, episode varchar, leg bigint, sole_place varchar

with spans as (
    select
        series,
        min(concat_ws(' ', host, cast(labels as varchar))) as place,
        min(coalesce(at_us, file_us)) as first_us,
        max(coalesce(at_us, file_us)) as last_us,
        count(at_us) = count(*) as is_timed,
        min(position) as position,
        min(coalesce(cost_nano, unsplit_tokens)) as lowest,
        series like 'midway:%' as lacks_start
    from stored_rollups as rollups
    inner join owners on owners.context_id = rollups.context_id
    where account = 'castellan-stream' and session is null and running = 1
    group by series
),

-- A fall in the total starts a new session in any case, so only the times are compared.
numbered as (
    select
        *,
        row_number() over in_order as leg,
        lacks_start and first_us >= lag(last_us) over in_order
        and count(case when not lacks_start then 1 end) over in_order > 0 as continues
    from spans
    window in_order as (partition by place order by first_us, position, lacks_start, lowest, series)
)

select
    series,
    last_value(case when continues then null else series end ignore nulls) over (partition by place order by leg)
        as episode,
    leg,
    -- No two swarms write the same timed lines, so such a series on several machines is one file, read twice.
    case when is_timed then place end as sole_place
from numbered
