-- description: Spend on work that never merged.
-- dimensions: team, outcome, project, ticket, orchestrator, phase, repo, branch, directory, user, host, agent, model,
--   source, session, day, week, month, attributed_by, label
-- default: team
-- sort: -unmerged_usd
-- remarks: unpriced_model, undated_spend, no_pull_requests
-- column unmerged_tickets: Tickets whose pull requests were all closed, or that fell silent for 7 days without one.
-- column unmerged_usd: The window's spend on them.
-- column unmerged_share: Its share of the spend on tickets that are decided, which is unmerged and merged.
-- column merged_usd: Spend on tickets with a merged pull request.
-- column undecided_usd: Spend on tickets with an open pull request, or that may still get one.
-- column no_ticket_usd: Spend without a ticket, whose fate is unknown.
-- column cost_usd: The four together, as in `spend`.

with parts as (
    select
        *,
        outcome in ('closed', 'no-pr') as is_unmerged,
        case when outcome in ('closed', 'no-pr', 'merged') then cost_nano end as decided_nano
    from spend_outcomes
)

select
    {by},
    count(distinct case when is_unmerged then ticket end) as unmerged_tickets,
    sum(cost_nano * cast(is_unmerged as int)) / 1e9 as unmerged_usd,
    sum(decided_nano * cast(is_unmerged as int)) / nullif(sum(decided_nano), 0) as unmerged_share,
    sum(cost_nano * cast(outcome = 'merged' as int)) / 1e9 as merged_usd,
    sum(cost_nano * cast(outcome in ('open', 'pending') as int)) / 1e9 as undecided_usd,
    sum(cost_nano * cast(outcome = 'no-ticket' as int)) / 1e9 as no_ticket_usd,
    sum(cost_nano) / 1e9 as cost_usd
from parts
group by {by}
