-- description: The window's spend by context, model, day and basis, with its team. Summing first leaves thousands of
--   rows to attribute instead of millions. It starts at $earliest, and no row has spend from both sides of $since.

with sums as (
    select
        context_id, session, phase, model, basis,
        {day(at_us)} as day,
        min(at_us) as first_us,
        max(at_us) as last_us,
        sum(requests) as requests,
        sum(cost_nano) as cost_nano,
        sum(list_nano) as list_nano,
        sum(input_tokens) as input_tokens,
        sum(output_tokens) as output_tokens,
        sum(cache_read_tokens) as cache_read_tokens,
        sum(cache_write_tokens) as cache_write_tokens,
        sum(total_tokens) as total_tokens,
        sum(unpriced_tokens) as unpriced_tokens
    from spend_items
    where $all_history or (at_us >= $earliest_us and at_us < $until_us)
    group by context_id, session, phase, model, basis, day, at_us >= $since_us
),

placed as (
    select
        sums.context_id, model, basis, day, sums.first_us, sums.last_us, requests, cost_nano, list_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, total_tokens, unpriced_tokens,
        coalesce(owners.session, sums.session) as session,
        coalesce(owners.phase, sums.phase) as phase,
        project, ticket, orchestrator, repo, branch, directory, "user", host, agent, source, labels
    from sums
    inner join owners on owners.context_id = sums.context_id
)

select *, {attribution}
from placed
