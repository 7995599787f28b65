-- description: What each ticket cost, and how long it took from first activity to merge.
-- dimensions: ticket, outcome, team, project, orchestrator, repo, branch, directory, user, host, agent, day, week, month,
--   attributed_by, label
-- default: ticket
-- sort: -cost_usd
-- column tickets: Tickets that merged in the window or, without a merge, were last active in it.
-- column merged: Those with a merged pull request.
-- column cost_usd: All that was spent on them, also before the window.
-- column cost_per_ticket_usd: The mean over those whose cost is known.
-- column p50_lead_seconds: The median time from first activity to merge.
-- column unpriced_tokens: Tokens that the cost leaves out, because their model has no price.
-- column sessions: Agent sessions that worked on them.
-- column visits: Their visits to phases.
-- column prs: Their pull requests.

select
    {by},
    count(*) as tickets,
    count(merged_at) as merged,
    round(sum(cost_usd), 9) as cost_usd,
    round(avg(cost_usd), 9) as cost_per_ticket_usd,
    percentile_cont(0.5) within group (order by lead_seconds) as p50_lead_seconds,
    sum(unpriced_tokens) as unpriced_tokens,
    sum(sessions) as sessions,
    sum(visits) as visits,
    sum(prs) as prs
from tickets
where $all_history or coalesce(merged_at, last_at) >= $since
group by {by}
