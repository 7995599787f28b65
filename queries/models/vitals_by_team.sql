-- description: One row per reading of Castellan's vitals inside the window, with its day and team.

with placed as (
    select
        circulation_score, deferred_ratio, cold_zone_count, pane_pulse, at_us,
        {day(at_us)} as day,
        cast(null as varchar) as model,
        project, ticket, orchestrator, phase, repo, branch, directory, "user", host, agent, source, session, labels
    from stored_vitals as readings
    inner join owners on owners.context_id = readings.context_id
    where $all_history or (at_us >= $since_us and at_us < $until_us)
)

select *, {attribution}
from placed
