-- description: One row per ticket, with all its history as it stood when the window ended.
-- public: yes
-- column ticket: The ticket's key.
-- column outcome: `merged` if any of its pull requests was, else `open` if any is, else `closed`. Without a pull
--   request it is `pending`, and `no-pr` after 7 days of silence.
-- column first_at: Its first activity in any source.
-- column last_at: Its last.
-- column merged_at: When the last of its merged pull requests was merged.
-- column lead_seconds: From the first activity to that merge.
-- column cost_usd: All that was spent on it. Null if no cost is known.
-- column total_tokens: All its tokens.
-- column unpriced_tokens: Those that no cost covers.
-- column sessions: Agent sessions that worked on it.
-- column visits: Its visits to phases, ended or not.
-- column prs: Its pull requests.
-- column merged_prs: Those that were merged.
-- column project: The ticket's project.
-- column orchestrator: The orchestrator that ran it last.
-- column repo: The repository of its pull request, else of its work.
-- column branch: Its branch.
-- column directory: Its working directory.
-- column user: Who worked on it last.
-- column host: The machine that worked on it last.
-- column agent: The agent that worked on it last.
-- column labels: Its labels by name.
-- column day: The day of the merge, else of the last activity.
-- column team: The team that it belongs to on that day.
-- column attributed_by: The step that chose the team.
-- column week: That day's ISO week.
-- column month: That day's month.

with spent as (
    select
        context_id,
        sum(cost_nano) as cost_nano,
        sum(total_tokens) as total_tokens,
        sum(unpriced_tokens) as unpriced_tokens,
        max(at_us) as last_us
    from spend_items
    where coalesce(at_us, 0) < $until_us
    group by context_id
),

traces as (
    select
        owners.*,
        spent.cost_nano, spent.total_tokens, spent.unpriced_tokens,
        case when owners.last_us < $until_us then owners.last_us else greatest(owners.first_us, spent.last_us) end as seen_us,
        -- The machine that fetched a pull request did not work on it.
        row_number() over (
            partition by ticket
            order by source = 'github', owners.last_us desc nulls last, orchestrator, "user", host, agent,
                cast(labels as varchar)
        ) as recency
    from owners
    left join spent on spent.context_id = owners.context_id
    where ticket is not null and coalesce(owners.first_us, 0) < $until_us and {in_focus(owners.context_id)}
),

worked as (
    select
        ticket,
        min(first_us) as first_us,
        max(seen_us) as last_us,
        sum(cost_nano) as cost_nano,
        sum(total_tokens) as total_tokens,
        sum(unpriced_tokens) as unpriced_tokens,
        count(distinct session) as sessions,
        min(project) as project,
        min(repo) as repo,
        arg_min(orchestrator, recency) filter (where orchestrator is not null) as orchestrator,
        arg_min("user", recency) filter (where "user" is not null) as "user",
        arg_min(host, recency) filter (where host is not null) as host,
        arg_min(agent, recency) filter (where agent is not null) as agent,
        -- A context without a session has the labels of all the ticket's sessions.
        arg_min(labels, case when session is null then 0 else 1000000000 end + recency) filter (where labels is not null)
            as labels
    from traces
    group by ticket
),

proposed as (
    select
        ticket,
        count(*) as prs,
        count(*) filter (where state = 'merged') as merged_prs,
        count(*) filter (where state = 'open') as open_prs,
        min(epoch_us(opened_at)) as opened_us,
        max(epoch_us(ended_at)) as ended_us,
        max(epoch_us(ended_at)) filter (where state = 'merged') as merged_us,
        min(repo) as repo
    from pull_requests
    group by ticket
),

visited as (
    select ticket, count(*) as visits, min(epoch_us(started_at)) as started_us
    from phase_visits
    group by ticket
),

-- A run that goes on past the window's end has marks to tell how far it had got.
marked as (
    select ticket, max(at_us) as marked_us from run_marks where at_us < $until_us group by ticket
),

joined as (
    select
        worked.ticket,
        least(worked.first_us, opened_us, started_us) as first_us,
        greatest(worked.last_us, ended_us, marked_us) as last_us,
        coalesce(proposed.repo, worked.repo) as repo,
        coalesce(places.project_key, worked.project) as project,
        places.branch, places.directory, worked.orchestrator, worked."user", worked.host, worked.agent, labels,
        merged_us, cost_nano, total_tokens, unpriced_tokens, sessions, visits, prs, merged_prs, open_prs,
        {day(coalesce(merged_us, greatest(worked.last_us, ended_us, marked_us)))} as day,
        cast(null as varchar) as phase,
        cast(null as varchar) as model,
        cast(null as varchar) as source,
        cast(null as varchar) as session
    from worked
    left join proposed on proposed.ticket = worked.ticket
    left join visited on visited.ticket = worked.ticket
    left join marked on marked.ticket = worked.ticket
    left join ticket_contexts as places on places.ticket = worked.ticket
)

select
    ticket,
    case
        when merged_prs > 0 then 'merged'
        when open_prs > 0 then 'open'
        when prs > 0 then 'closed'
        when last_us + 604800000000 <= least($until_us, $now_us) then 'no-pr'
        else 'pending'
    end as outcome,
    make_timestamp(first_us) as first_at,
    make_timestamp(last_us) as last_at,
    make_timestamp(merged_us) as merged_at,
    case when merged_us > first_us then (merged_us - first_us) / 1e6 end as lead_seconds,
    cost_nano / 1e9 as cost_usd,
    cast(total_tokens as bigint) as total_tokens,
    cast(coalesce(unpriced_tokens, 0) as bigint) as unpriced_tokens,
    sessions,
    coalesce(visits, 0) as visits,
    coalesce(prs, 0) as prs,
    coalesce(merged_prs, 0) as merged_prs,
    project, orchestrator, repo, branch, directory, "user", host, agent, labels,
    day,
    {attribution}
from joined
