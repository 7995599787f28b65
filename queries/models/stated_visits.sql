-- description: One row per visit of either kind of run, with its end if the run states one.
-- kept: yes

select *, phase in ('pr-created', 'merging', 'monitor-merge') as waits_for_merge
from (
    select context_id, orchestrator, ticket, phase, started_us, ended_us, outcome, null as relaunched_us
    from status_visits
    union all
    select context_id, orchestrator, ticket, phase, started_us, ended_us, outcome, relaunched_us
    from pipeline_visits
) as stated
