-- description: One row per run that is in a phase now, or was when the window ended, with its state.

with latest_visits as (
    select *
    from phase_visits
    where started_at <= $now
    qualify row_number() over (
        partition by orchestrator, ticket order by started_at desc, state = 'open' desc, phase
    ) = 1
),

under_way as (
    select *, least($until, $now) as moment
    from latest_visits
    where state = 'open' or coalesce(ended_at, abandoned_at) > $now
),

-- A wait for a person lasts until it is resolved or the run moves on.
conditions as (
    select
        under_way.orchestrator,
        under_way.ticket,
        coalesce(max(marks.at_us) filter (where marks.kind = 'wait') > greatest(
            max(marks.at_us) filter (where marks.kind = 'resume'),
            max(marks.at_us) filter (where marks.kind in ('status', 'launch', 'file-open')) - 1,
            epoch_us(max(under_way.started_at)) - 1
        ), false) as waits_for_person,
        max({'at_us': marks.at_us, 'pid': marks.pid, 'host': marks.host}) filter (
            where marks.pid is not null and coalesce(marks.phase, under_way.phase) = under_way.phase
        ) as process
    from under_way
    inner join run_marks as marks on marks.ticket = under_way.ticket
    where coalesce(marks.orchestrator = under_way.orchestrator, true) and marks.at_us <= epoch_us(under_way.moment)
    group by under_way.orchestrator, under_way.ticket
),

timed as (
    select
        under_way.*,
        conditions.process.pid as pid,
        case when waits_for_merge then 'merge' when waits_for_person then 'person' end as waiting_for,
        -- A process id means something only on its own host, and only now.
        $until >= $now and list_contains($gone_pids, conditions.process.pid)
            and lower(split_part(conditions.process.host, '.', 1)) = lower(split_part($machine, '.', 1)) as is_gone,
        (epoch_us(moment) - epoch_us(started_at)) / 1e6 as phase_seconds,
        (epoch_us(moment) - greatest(run_signs.last_sign_us, epoch_us(started_at))) / 1e6 as silent_seconds
    from under_way
    left join conditions
        on conditions.ticket = under_way.ticket and conditions.orchestrator is not distinct from under_way.orchestrator
    left join run_signs
        on run_signs.ticket = under_way.ticket and run_signs.orchestrator is not distinct from under_way.orchestrator
)

select
    case
        when waiting_for is not null then 'waiting'
        when is_gone then 'dead'
        when silent_seconds > 15 * 60 then 'stalled'
        else 'running'
    end as state,
    waiting_for, started_at, phase_seconds, silent_seconds, pid,
    orchestrator, ticket, phase, team, project, repo, branch, directory, "user", host, agent, labels
from timed
