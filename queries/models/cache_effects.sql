-- description: The window's cached tokens by context, model and day, with what caching them changed in cost.

with rated as (
    select
        items.*,
        input_tokens + cache_read_tokens + cache_write_tokens > long_above and long_input_pico is not null as is_long,
        case when is_long then long_input_pico else input_pico end as fresh_pico,
        case when is_long then long_cache_read_pico else cache_read_pico end as read_pico,
        case when is_long then long_cache_write_pico else cache_write_pico end as write_pico,
        case when is_long then long_cache_write_1h_pico else cache_write_1h_pico end as write_1h_pico
    from spend_items as items
    left join stored_rates as rates on rates.id = items.rate_id
    where $all_history or (at_us >= $since_us and at_us < $until_us)
),

-- Reads and writes each become an item that swaps cached tokens for fresh ones, so the config's prices apply as usual.
swaps as (
    select
        context_id, session, phase, model, at_us, reported, is_read,
        case when is_read then rated.input_tokens else 0 end as fresh_tokens,
        case when is_read then rated.cache_read_tokens else 0 end as cache_read_tokens,
        case when is_read then 0 else rated.cache_write_tokens end as cache_write_tokens,
        case when is_read then 0 else rated.cache_write_1h_tokens end as cache_write_1h_tokens,
        -case when is_read then rated.cache_read_tokens else rated.cache_write_tokens end as input_tokens,
        0 as output_tokens,
        0 as web_searches,
        cast(round(case
            when is_read then rated.cache_read_tokens * cast(read_pico - fresh_pico as double)
            else rated.cache_write_tokens * cast(write_pico - fresh_pico as double)
                + rated.cache_write_1h_tokens * cast(write_1h_pico - write_pico as double)
        end / 1000) as bigint) as list_nano
    from rated
    cross join (values (true), (false)) as halves (is_read)
),

sums as (
    select
        context_id, session, phase, model,
        {day(at_us)} as day,
        sum(fresh_tokens) as fresh_tokens,
        sum(cache_read_tokens) as cache_read_tokens,
        sum(cache_write_tokens) as cache_write_tokens,
        -sum(change_nano) filter (where is_read) as read_saving_nano,
        sum(change_nano) filter (where not is_read) as write_premium_nano,
        -sum(input_tokens) filter (where change_nano is null) as unrated_tokens
    from (select *, {negotiated(model)} as change_nano from swaps) as priced
    group by context_id, session, phase, model, day
),

placed as (
    select
        model, day, fresh_tokens, cache_read_tokens, cache_write_tokens, read_saving_nano, write_premium_nano,
        unrated_tokens,
        coalesce(owners.session, sums.session) as session,
        coalesce(owners.phase, sums.phase) as phase,
        project, ticket, orchestrator, repo, branch, directory, "user", host, agent, source, labels
    from sums
    inner join owners on owners.context_id = sums.context_id
)

select *, {attribution}
from placed
