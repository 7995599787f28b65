-- description: How long pull requests take from opening to merge.
-- dimensions: team, project, ticket, orchestrator, repo, branch, directory, user, host, agent, source, day, week, month, attributed_by, label
-- default: team
-- column merged: Pull requests merged in the window.
-- column open: Those that were open when the window ended.
-- column closed: Those closed in the window without a merge.
-- column p50_seconds: The median time from opening to merge.
-- column p90_seconds: Its 90th percentile.
-- column max_seconds: The longest.
-- column oldest_open_seconds: The age of the oldest open pull request.
-- column first_review_p50_seconds: The median time from opening to the first review, of all that were reviewed.
-- column first_review_p90_seconds: Its 90th percentile.
-- remarks: unknown_latency, unknown_repository, no_pull_requests

select
    {by},
    count(*) filter (where state = 'merged') as merged,
    count(*) filter (where state = 'open') as open,
    count(*) filter (where state = 'closed') as closed,
    percentile_cont(0.5) within group (order by latency_seconds) as p50_seconds,
    percentile_cont(0.9) within group (order by latency_seconds) as p90_seconds,
    max(latency_seconds) as max_seconds,
    max(open_seconds) as oldest_open_seconds,
    percentile_cont(0.5) within group (order by first_review_seconds) as first_review_p50_seconds,
    percentile_cont(0.9) within group (order by first_review_seconds) as first_review_p90_seconds
from pull_requests
where state = 'open' or ended_at >= $since
group by {by}
