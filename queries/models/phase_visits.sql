-- description: One row per stay of a Catalyst run in a phase, as it stood when the window ended.
-- public: yes
-- column orchestrator: The run's orchestrator. Under the daemon it is the ticket.
-- column ticket: The run's ticket.
-- column phase: A status, such as `implementing`, or a pipeline phase, such as `implement`.
-- column state: `ended`, `open` or `abandoned`.
-- column outcome: The next status, the phase's result, `merged` or `closed` for a wait that its pull request ended, or else the state.
-- column started_at: When the run entered the phase.
-- column ended_at: When it left. Null unless the visit has ended.
-- column abandoned_at: When the visit was given up for lost. Null unless it is abandoned.
-- column seconds: The length of an ended visit.
-- column open_seconds: The age of an open visit.
-- column last_sign_at: The run's last sign of life.
-- column waits_for_merge: Whether the phase is a wait for a pull request to merge.
-- column project: The ticket's project.
-- column repo: The run's repository, else that of its ticket.
-- column branch: The run's branch, else that of its ticket.
-- column directory: The run's working directory.
-- column user: Who ran it.
-- column host: The machine that ran it.
-- column agent: The agent that worked on the ticket.
-- column source: Always `catalyst`.
-- column labels: The run's labels and those of its ticket.
-- column day: The day on which the visit ended or was abandoned, or on which an open one started.
-- column week: That day's ISO week.
-- column month: That day's month.
-- column team: The team that the visit belongs to.
-- column attributed_by: The step that chose the team.

with stated as (
    select context_id, phase, started_us, ended_us, outcome, cast(null as bigint) as relaunched_us from status_visits
    union all
    select context_id, phase, started_us, ended_us, outcome, relaunched_us from pipeline_visits
),

visits as (
    select
        owners.orchestrator, owners.ticket, owners.project, owners.repo, owners.branch, owners.directory,
        owners."user", owners.host, owners.agent, owners.source, owners.labels,
        stated.*,
        stated.phase in ('pr-created', 'merging', 'monitor-merge') as waits_for_merge
    from stated
    inner join owners on owners.context_id = stated.context_id
    where stated.started_us < $until_us
),

-- What may close a visit that has no stated end. Its pull request is its run's, and the nearest in time.
inferred as (
    select
        visits.*,
        run_signs.last_sign_us,
        pulls.state as pull_state,
        case when pulls.ended_us <= coalesce(visits.relaunched_us, pulls.ended_us)
            then greatest(pulls.ended_us, visits.started_us)
        end as pull_ended_us,
        case
            when visits.waits_for_merge then visits.relaunched_us
            else least(
                visits.relaunched_us,
                ends.at_us,
                case when greatest(run_signs.last_sign_us, visits.started_us) + 604800000000 <= $now_us
                    then greatest(run_signs.last_sign_us, visits.started_us) + 604800000000  -- 7 days
                end
            )
        end as lost_us
    from visits
    left join run_signs
        on run_signs.ticket = visits.ticket and run_signs.orchestrator is not distinct from visits.orchestrator
    left join run_marks as ends
        on ends.kind = 'orchestrator-end' and ends.orchestrator = visits.orchestrator
        and ends.at_us >= visits.started_us and visits.ended_us is null
    left join pulls
        on pulls.ticket = visits.ticket and visits.waits_for_merge and visits.ended_us is null
        and (pulls.orchestrator = visits.orchestrator or pulls.ended_us is null or pulls.ended_us >= visits.started_us)
    qualify visits.ended_us is not null or row_number() over (
        partition by visits.context_id, visits.phase, visits.started_us, visits.ended_us
        order by
            ends.at_us,
            coalesce(pulls.orchestrator = visits.orchestrator, false) desc,
            coalesce(pulls.ended_us < visits.started_us, false),
            abs(pulls.first_us - visits.started_us),
            pulls.number
    ) = 1
),

settled as (
    select
        *,
        greatest(coalesce(ended_us, pull_ended_us), started_us) as left_us,
        case
            when coalesce(ended_us, pull_ended_us) < $until_us then 'ended'
            when coalesce(ended_us, pull_ended_us) is null and lost_us < $until_us then 'abandoned'
            else 'open'
        end as state
    from inferred
),

dated as (
    select
        *,
        {day(case state when 'ended' then left_us when 'abandoned' then lost_us else started_us end)} as day,
        cast(null as varchar) as model,
        cast(null as varchar) as session
    from settled
)

select
    orchestrator,
    ticket,
    phase,
    state,
    case when state <> 'ended' then state when ended_us is null then pull_state else outcome end as outcome,
    make_timestamp(started_us) as started_at,
    make_timestamp(case when state = 'ended' then left_us end) as ended_at,
    make_timestamp(case when state = 'abandoned' then lost_us end) as abandoned_at,
    case when state = 'ended' then (left_us - started_us) / 1e6 end as seconds,
    case when state = 'open' then greatest(least($until_us, $now_us) - started_us, 0) / 1e6 end as open_seconds,
    make_timestamp(last_sign_us) as last_sign_at,
    waits_for_merge,
    project, repo, branch, directory, "user", host, agent, source, labels,
    day,
    {attribution}
from dated
