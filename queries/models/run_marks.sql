-- description: One row per moment in the life of a Catalyst run, with the run that it belongs to.
-- empty without: stored_run_marks
-- returns: context_id bigint, orchestrator varchar, ticket varchar, phase varchar, kind varchar, detail varchar,
--   previous varchar, at_us bigint, started_us bigint, pid bigint, host varchar, context_last_us bigint,
--   context_order varchar

select
    marks.context_id,
    owners.orchestrator,
    owners.ticket,
    owners.phase,
    marks.kind,
    marks.detail,
    marks.previous,
    marks.at_us,
    marks.started_us,
    marks.pid,
    owners.host,
    owners.last_us as context_last_us,
    -- Chooses among the contexts that tell of one visit by their content, since their ids follow the order of ingest.
    concat_ws(' ', owners.host, owners.repo, owners.branch, owners.orchestrator, cast(owners.labels as varchar))
        as context_order
from stored_run_marks as marks
inner join owners on owners.context_id = marks.context_id
