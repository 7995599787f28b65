-- description: One row per pull request, with each time from its best witness.
-- kept: yes

with sightings as (
    select
        *,
        coalesce(closed_us, case when state = 'closed' then at_us end) as close_us,
        max(case when state = 'open' and at_us < $until_us then at_us end) over (
            partition by pull_forge, pull_repo, number, scope
        ) as last_open_us,
        -- A ticket that is stated outranks one that is read from a branch.
        row_number() over (
            partition by pull_forge, pull_repo, number, scope
            order by own_ticket is null, ticket is null, at_us, witness, ticket, orchestrator, source
        ) as standing,
        witness * 10000000000000000 as doubt  -- added to a time, it sorts by witness first
    from pull_sightings
),

-- A close counts unless the pull request was open after it.
closings as (
    select
        *,
        case when close_us >= coalesce(last_open_us, 0) then close_us end as final_close_us
    from sightings
)

select
    pull_forge as forge,
    pull_repo as repo,
    number,
    count(*) filter (where state = 'merged' or merged_us is not null) > 0 as is_merged,
    min(least(at_us, opened_us, merged_us, closed_us)) as first_us,
    arg_min(opened_us, doubt + opened_us) as opened_us,
    arg_min(merged_us, doubt + merged_us) as merged_us,
    arg_min(final_close_us, doubt + final_close_us) as closed_us,
    min(at_us) filter (where state = 'merged') as seen_merged_us,
    min(author) as author,
    arg_min(ticket, standing) as ticket,
    arg_min(project, standing) filter (where project is not null) as project,
    arg_min(orchestrator, standing) filter (where orchestrator is not null) as orchestrator,
    coalesce(min(own_branch) filter (where witness = 1), min(own_branch), min(ticket_branch)) as branch,
    arg_min(directory, standing) filter (where directory is not null) as directory,
    arg_min("user", standing) filter (where "user" is not null) as "user",
    arg_min(host, standing) filter (where host is not null) as host,
    arg_min(agent, standing) filter (where agent is not null) as agent,
    arg_min(source, standing) as source,
    arg_min(labels, standing) filter (where labels is not null) as labels
from closings
group by pull_forge, pull_repo, number, scope
