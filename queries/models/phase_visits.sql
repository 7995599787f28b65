-- description: One row per stay of a Catalyst run in a phase, as it stood when the window ended.
-- public: yes
-- column orchestrator: The run's orchestrator. Under the daemon it is the ticket.
-- column ticket: The run's ticket.
-- column phase: A status, such as `implementing`, or a pipeline phase, such as `implement`.
-- column state: `ended`, `open` or `abandoned`.
-- column outcome: The next status, the phase's result, its pull request's (`merged`, `closed`), or else the state.
-- column started_at: When the run entered the phase.
-- column ended_at: When it left. Null unless the visit has ended.
-- column abandoned_at: When the visit was given up for lost. Null unless it is abandoned.
-- column seconds: The length of an ended visit.
-- column open_seconds: The age of an open visit.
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

with settled as (
    select
        *,
        case when left_us < $until_us then 'ended' when lost_us < $until_us then 'abandoned' else 'open' end as state
    from visit_ends
    where started_us < $until_us and {in_focus(visit_ends.context_id)}
),

owned as (
    select
        settled.*,
        owners.ticket, owners.project, owners.repo, owners.branch, owners.directory,
        owners."user", owners.host, owners.agent, owners.source, owners.labels,
        {day(case state when 'ended' then left_us when 'abandoned' then lost_us else started_us end)} as day,
        cast(null as varchar) as model,
        cast(null as varchar) as session
    from settled
    inner join owners on owners.context_id = settled.context_id
)

select
    orchestrator,
    ticket,
    phase,
    state,
    case when state = 'ended' then outcome else state end as outcome,
    make_timestamp(started_us) as started_at,
    make_timestamp(case when state = 'ended' then left_us end) as ended_at,
    make_timestamp(case when state = 'abandoned' then lost_us end) as abandoned_at,
    case when state = 'ended' then (left_us - started_us) / 1e6 end as seconds,
    case when state = 'open' then greatest(least($until_us, $now_us) - started_us, 0) / 1e6 end as open_seconds,
    waits_for_merge,
    project, repo, branch, directory, "user", host, agent, source, labels,
    day,
    {attribution}
from owned
