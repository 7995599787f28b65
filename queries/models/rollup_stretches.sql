-- description: One row per part of a reading of a session's total, numbered in its series and by its restarts.

with parts as (
    select
        rollups.*,
        legs.leg,
        owners.source,
        owners.session,
        owners.host,
        -- A series that names no session belongs to one host and one set of labels.
        concat_ws(
            ' ', owners.source, rollups.account, coalesce(legs.episode, rollups.series),
            case
                when owners.session is null
                then coalesce(legs.sole_place, concat_ws(' ', owners.host, cast(owners.labels as varchar)))
            end
        ) as line,
        coalesce(input_tokens, 0) + coalesce(output_tokens, 0) + coalesce(cache_read_tokens, 0)
        + coalesce(cache_write_tokens, 0) as split_tokens
    from stored_rollups as rollups
    inner join owners on owners.context_id = rollups.context_id
    left join castellan_legs as legs on legs.series = rollups.series
),

readings as (
    select
        line,
        reading,
        min(at_us) as at_us,
        min(file_us) as file_us,
        min(leg) as leg,
        min(position) as position,
        count(model) as models,
        sum(cost_nano) as nano,
        sum(coalesce(unsplit_tokens, nullif(split_tokens, 0))) as tokens,
        count(min(at_us)) over (partition by line) = count(*) over (partition by line) as all_timed
    from parts
    group by line, reading
    qualify max(running) = max(max(running)) over (partition by line)
),

numbered as (
    select
        line,
        reading,
        row_number() over in_order as number,
        lead(models) over in_order > 0 as next_has_models,
        nano < lag(nano ignore nulls) over in_order or tokens < lag(tokens ignore nulls) over in_order as fell
    from readings
    window in_order as (
        partition by line
        order by case when all_timed then at_us end, leg, file_us, position, at_us, nano, tokens, reading
    )
),

judged as (
    select
        parts.*,
        numbered.number,
        running = 1 and (
            numbered.fell
            or (model is not null and cost_nano < lag(cost_nano) over by_model)
            or input_tokens < lag(input_tokens) over by_model
            or output_tokens < lag(output_tokens) over by_model
            or cache_read_tokens < lag(cache_read_tokens) over by_model
            or cache_write_tokens < lag(cache_write_tokens) over by_model
            or split_tokens - lag(split_tokens) over by_model < turn_tokens
        ) as restarts,
        -- A model that the next reading leaves out has fallen to nothing.
        running = 1 and model is not null and next_has_models
        and coalesce(lead(numbered.number) over by_model, 0) <> numbered.number + 1 as vanishes
    from parts
    inner join numbered on numbered.line = parts.line and numbered.reading = parts.reading
    window by_model as (partition by parts.line, model order by numbered.number)
)

select
    *,
    count(case when restarts then 1 end) over (partition by line order by number)
    + count(case when vanishes then 1 end) over (
        partition by line order by number range between unbounded preceding and 1 preceding
    ) as stretch
from judged
