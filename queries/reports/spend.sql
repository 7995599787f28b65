-- description: Who spent what, with every dollar counted once.
-- dimensions: team, project, ticket, orchestrator, phase, repo, branch, directory, user, host, agent, model, source,
--   session, day, week, month, basis, attributed_by, label
-- default: team
-- sort: -cost_usd
-- remarks: unpriced_model, mostly_unattributed, undated_spend, runs_without_cost, possible_double_count,
--   metrics_without_session, inflated_metrics,
--   usage_not_reported, unread_usage, model_changed, mixed_models
-- column cost_usd: The cost. Null if nothing in the row has a price.
-- column input_tokens: Input that was neither read from the cache nor written to it.
-- column output_tokens: Output, with thinking.
-- column cache_read_tokens: Input read from the cache.
-- column cache_write_tokens: Input written to the cache.
-- column total_tokens: All tokens, also those that a source does not split.
-- column unpriced_tokens: Tokens that the cost leaves out, because their model has no price.
-- column sessions: Sessions that spent something.

select
    {by},
    sum(cost_nano) / 1e9 as cost_usd,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens,
    sum(cache_read_tokens) as cache_read_tokens,
    sum(cache_write_tokens) as cache_write_tokens,
    sum(total_tokens) as total_tokens,
    coalesce(sum(unpriced_tokens), 0) as unpriced_tokens,
    count(distinct session) as sessions
from spend_sums
group by {by}
