-- description: One row per request, excess of a session's total, or orchestrator's note that counts as spend.
--   `session` and `phase` are set only where the context cannot tell them.
-- large: yes

with items as (
    select
        owner_context_id as context_id, cast(null as varchar) as session, at_us, model, model as priced_as,
        case when reported_nano is null then 'priced' else 'reported' end as basis,
        reported_nano is not null as reported, false as covered, 1 as requests, rate_id, list_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, web_searches,
        input_tokens + output_tokens + cache_read_tokens + cache_write_tokens as total_tokens
    from counted_requests
    where owner_context_id is not null and {in_focus(owner_context_id)}

    union all

    select
        context_id, session, at_us, model, priced_as, 'session total', reported, covered, 0, null, list_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, null,
        nullif(
            coalesce(input_tokens, 0) + coalesce(output_tokens, 0) + coalesce(cache_read_tokens, 0)
            + coalesce(cache_write_tokens, 0) + coalesce(unsplit_tokens, 0), 0
        )
    from top_ups

    union all

    select
        context_id, null, at_us, model, model, 'copy', true, false, 0, null, list_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, null, null,
        nullif(
            coalesce(input_tokens, 0) + coalesce(output_tokens, 0) + coalesce(cache_read_tokens, 0)
            + coalesce(cache_write_tokens, 0), 0
        )
    from counted_copies
),

priced as (
    select *, {negotiated(priced_as)} as cost_nano from items
)

select
    priced.*,
    context_phases.phase,
    case when cost_nano is null and not covered then coalesce(total_tokens, 0) else 0 end as unpriced_tokens
from priced
left join context_phases
    on context_phases.context_id = priced.context_id
    and priced.at_us >= context_phases.from_us and priced.at_us < context_phases.until_us
