-- description: What a merged pull request costs, and its lead time.
-- dimensions: team, project, ticket, orchestrator, repo, branch, directory, user, host, agent, day, week, month,
--   attributed_by, label
-- default: team
-- sort: -cost_usd
-- remarks: pulls_without_cost
-- column merged: Pull requests merged in the window.
-- column cost_usd: Their tickets' whole cost, each ticket's split equally among its merged pull requests.
-- column cost_per_pr_usd: The mean over those whose cost is known.
-- column p50_cost_usd: The median.
-- column max_cost_usd: The dearest.
-- column p50_lead_seconds: The median time from the ticket's first activity to the merge.
-- column p90_lead_seconds: Its 90th percentile.

select
    {by},
    count(*) as merged,
    round(sum(cost_usd), 9) as cost_usd,
    round(avg(cost_usd), 9) as cost_per_pr_usd,
    round(percentile_cont(0.5) within group (order by cost_usd), 9) as p50_cost_usd,
    round(max(cost_usd), 9) as max_cost_usd,
    percentile_cont(0.5) within group (order by lead_seconds) as p50_lead_seconds,
    percentile_cont(0.9) within group (order by lead_seconds) as p90_lead_seconds
from merged_pulls
group by {by}
