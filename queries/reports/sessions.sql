-- description: What each session cost, how long it worked and waited, and how often it failed.
-- dimensions: session, team, project, ticket, orchestrator, phase, repo, branch, directory, user, host, agent, model,
--   source, day, week, month, attributed_by, label
-- default: session
-- sort: -cost_usd
-- remarks: unpriced_model, usage_not_reported, model_changed, mixed_models, shared_sessions
-- column sessions: Sessions with a record in the window. Each counts whole under its costliest team, ticket and model.
-- column status: The last that the platform stated, if all the row's sessions share it.
-- column cost_usd: Their cost in the window. Null if it is unknown.
-- column total_tokens: Their tokens in the window.
-- column active_seconds: Time at work: what a session reports, else the sum of its turns, else the gaps of up to 5
--   minutes between its requests.
-- column idle_seconds: The rest of the time from a session's first record to its last, inside the window.
-- column errors: Failures that were not retried.
-- column retries: Failures that were.
-- column reschedules: Times that the platform scheduled a session again.

select
    {by},
    count(*) as sessions,
    case when count(status) = count(*) and min(status) = max(status) then min(status) end as status,
    sum(cast(round(cost_usd * 1e9) as bigint)) / 1e9 as cost_usd,
    sum(total_tokens) as total_tokens,
    sum(active_seconds) as active_seconds,
    sum(idle_seconds) as idle_seconds,
    coalesce(sum(errors), 0) as errors,
    coalesce(sum(retries), 0) as retries,
    coalesce(sum(reschedules), 0) as reschedules
from sessions
group by {by}
