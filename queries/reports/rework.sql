-- description: Phases that runs went through again, and verifications that failed.
-- dimensions: phase, team, project, ticket, orchestrator, repo, branch, directory, user, host, agent, day, week, month,
--   attributed_by, label
-- default: phase
-- sort: -repeat_seconds
-- column visits: Visits that ended in the window.
-- column repeats: Those to a phase that their run had been in before.
-- column repeat_share: Their share of the visits.
-- column repeat_seconds: The time that they took.
-- column failed_verifications: Verifications that failed, or that sent their run back to implement or remediate.
-- column reworked_tickets: Tickets with a repeat or a failed verification.

select
    {by},
    count(seconds) as visits,
    count(*) filter (where is_repeat) as repeats,
    count(*) filter (where is_repeat) / nullif(count(seconds), 0) as repeat_share,
    round(coalesce(sum(seconds) filter (where is_repeat), 0), 6) as repeat_seconds,
    count(*) filter (where is_failure) as failed_verifications,
    count(distinct case when is_repeat or is_failure then ticket end) as reworked_tickets
from rework_items
group by {by}
