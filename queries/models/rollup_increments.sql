-- description: One row per part of a reading of a session's total, with what it adds to the reading before.
-- kept: yes
-- empty without: stored_rollups
-- returns: context_id bigint, session varchar, host varchar, account varchar, line varchar, reading varchar,
--   number bigint, at_us bigint, file_us bigint, model varchar, rate_id bigint, cost_nano bigint, input_tokens bigint,
--   output_tokens bigint, cache_read_tokens bigint, cache_write_tokens bigint, cache_write_1h_tokens bigint,
--   unsplit_tokens bigint, position bigint

select
    context_id,
    coalesce(session, source || '-' || substr(md5(line || first_value(reading) over in_stretch), 1, 12)) as session,
    host,
    source || ' ' || account as account,
    line,
    reading,
    number,
    at_us,
    file_us,
    model,
    rate_id,
    cost_nano - running * coalesce(lag(cost_nano ignore nulls) over by_model, 0) as cost_nano,
    input_tokens - running * coalesce(lag(input_tokens ignore nulls) over by_model, 0) as input_tokens,
    output_tokens - running * coalesce(lag(output_tokens ignore nulls) over by_model, 0) as output_tokens,
    cache_read_tokens - running * coalesce(lag(cache_read_tokens ignore nulls) over by_model, 0) as cache_read_tokens,
    cache_write_tokens - running * coalesce(lag(cache_write_tokens ignore nulls) over by_model, 0) as cache_write_tokens,
    cache_write_1h_tokens - running * coalesce(lag(cache_write_1h_tokens ignore nulls) over by_model, 0)
        as cache_write_1h_tokens,
    unsplit_tokens - running * coalesce(lag(unsplit_tokens ignore nulls) over by_model, 0) as unsplit_tokens,
    position
from rollup_stretches
window
    in_stretch as (partition by line, stretch order by number),
    by_model as (partition by line, stretch, model order by number)
-- A part that the last reading lacks has been counted under its other parts.
qualify running = 0
    or max(number) over (partition by line, stretch, model) = max(number) over (partition by line, stretch)
