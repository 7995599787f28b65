-- description: The rows of repeated requests, each with the whole request's time, model and counts, as in
--   `store.merge.absorb`. If no store has a rate for that model, date and variant, a sighting's own rate stays.

with wholes as (
    select
        record_id,
        min(record_hash) as record_hash,
        coalesce(min(seen_us) filter (where rank <> 3), min(seen_us)) as at_us,
        substr(min(cast(length(model) + 100000000 as varchar) || model), 10) as model,
        string_agg(variant, ' ') as variants,
        string_agg(tools, ' ') as tool_words,
        arg_min(rate_id, concat_ws(' ', length(model) + 100000000, model, 999 - length(variant), rate_id)) as rate_id,
        max(reported_nano) as reported_nano,
        max(input_tokens) as input_tokens,
        max(output_tokens) as output_tokens,
        max(cache_read_tokens) as cache_read_tokens,
        max(cache_write_tokens) as cache_write_tokens,
        max(cache_write_1h_tokens) as cache_write_1h_tokens,
        max(web_searches) as web_searches
    from repeated_sightings
    group by record_id
),

worded as (
    select
        *,
        trim(array_to_string(list_sort(list_distinct(string_split(variants, ' '))), ' ')) as variant,
        trim(array_to_string(list_sort(list_distinct(string_split(tool_words, ' '))), ' ')) as tools,
        cast(cast(make_timestamp(at_us) as date) as varchar) as day
    from wholes
)

select
    record_hash - place as id,
    worded.record_id, alias, context_id,
    case when place = 1 then coalesce(joined_contexts.id, context_id) end as owner_context_id,
    cast(shows as bigint) as shows,
    cast(shared as bigint) as shared,
    at_us, worded.model, tools,
    coalesce(lake_rates.id, rate_id) as rate_id,
    reported_nano,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, web_searches
from worded
inner join request_claims as claims on claims.record_id = worded.record_id
left join joined_contexts on joined_contexts.id = claims.recipe
left join lake_rates
    on lake_rates.model = worded.model and lake_rates.day = worded.day and lake_rates.variant = worded.variant
