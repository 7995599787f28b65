-- description: The lake's `stored_requests`, priced as in `Tariff.cost_nano`.
-- large: yes

with requests as (
    select
        record_hash as id, record_id, alias, context_id,
        context_id as owner_context_id, cast(1 as bigint) as shows, cast(0 as bigint) as shared,
        at_us, model, tools, rate_id, reported_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, web_searches
    from published_requests as seen
    anti join repeated_hashes on repeated_hashes.record_hash = seen.record_hash

    union all

    select * from merged_requests
),

rated as (
    select
        requests.*,
        cache_write_tokens - cache_write_1h_tokens as brief_write_tokens,
        input_tokens + cache_read_tokens + cache_write_tokens > long_above and long_input_pico is not null as is_long,
        case when is_long then long_input_pico else input_pico end as per_input,
        case when is_long then long_output_pico else output_pico end as per_output,
        case when is_long then long_cache_read_pico else cache_read_pico end as per_read,
        case when is_long then long_cache_write_pico else cache_write_pico end as per_write,
        case when is_long then long_cache_write_1h_pico else cache_write_1h_pico end as per_write_1h,
        case when is_long then long_web_search_pico else web_search_pico end as per_search
    from requests
    left join lake_rates on lake_rates.id = requests.rate_id
)

-- Whole nano-dollars and the rest are summed apart, since a sum of pico-dollars could overflow.
select
    *,
    input_tokens * (per_input // 1000) + output_tokens * (per_output // 1000)
    + cache_read_tokens * (per_read // 1000) + brief_write_tokens * (per_write // 1000)
    + cache_write_1h_tokens * (per_write_1h // 1000) + web_searches * (per_search // 1000)
    + (
        input_tokens * (per_input % 1000) + output_tokens * (per_output % 1000)
        + cache_read_tokens * (per_read % 1000) + brief_write_tokens * (per_write % 1000)
        + cache_write_1h_tokens * (per_write_1h % 1000) + web_searches * (per_search % 1000) + 500
    ) // 1000 as priced_nano
from rated
