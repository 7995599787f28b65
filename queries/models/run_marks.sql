-- description: One row per moment in the life of a Catalyst run, with the run that it belongs to.
-- kept: yes
-- empty without: stored_run_marks
-- returns: context_id bigint, orchestrator varchar, ticket varchar, phase varchar, kind varchar, detail varchar,
--   previous varchar, at_us bigint, started_us bigint, pid bigint, host varchar, context_last_us bigint,
--   context_order bigint

with runs as (
    select
        context_id, orchestrator, ticket, phase, host, last_us,
        -- Chooses among the contexts that tell of one visit by their content, since ids follow the order of ingest.
        row_number() over (order by concat_ws(' ', host, repo, branch, orchestrator, cast(labels as varchar)))
            as context_order
    from owners
    where source = 'catalyst'
)

select
    marks.context_id,
    runs.orchestrator,
    runs.ticket,
    coalesce(runs.phase, case marks.kind when 'launch' then marks.detail when 'end' then marks.previous end) as phase,
    marks.kind,
    marks.detail,
    marks.previous,
    marks.at_us,
    marks.started_us,
    marks.pid,
    runs.host,
    runs.last_us as context_last_us,
    runs.context_order
from stored_run_marks as marks
inner join runs on runs.context_id = marks.context_id
