-- description: One row per sighting of a pull request, with the host and repository that it belongs to.
-- kept: yes

with sightings as (
    select
        stated.*,
        owners.orchestrator, owners.ticket, owners.project, owners.directory, owners."user", owners.host,
        owners.agent, owners.source, owners.labels,
        coalesce(ticket_renamed.repo, owners.repo) as ticket_repo,
        owners.branch as ticket_branch,
        coalesce(renamed.repo, own.repo) as own_repo,
        own.branch as own_branch,
        own.ticket as own_ticket,
        coalesce(owners.ticket, owners.session, owners.orchestrator) as run
    from stored_pull_sightings as stated
    inner join stored_contexts as own on own.id = stated.context_id
    left join session_runs on session_runs.context_id = stated.context_id
    inner join owners on owners.context_id = coalesce(session_runs.run_context_id, stated.context_id)
    left join renamed_repos as renamed
        on renamed.former = own.repo and renamed.forge = coalesce(stated.forge, renamed.forge)
    left join renamed_repos as ticket_renamed
        on ticket_renamed.former = owners.repo and stated.forge is null
)

-- A bare number takes the place that its ticket named for that number, or else for another one.
select
    sightings.*,
    coalesce(sightings.forge, named.forge, 'github.com') as pull_forge,
    coalesce(sightings.own_repo, named.own_repo, sightings.ticket_repo) as pull_repo,
    -- Without a repository, a number means something only within its run.
    case when coalesce(sightings.own_repo, named.own_repo, sightings.ticket_repo) is null then sightings.run end
        as scope
from sightings
left join sightings as named
    on named.run = case when sightings.forge is null then sightings.run end
    and named.own_repo = coalesce(sightings.own_repo, named.own_repo)
qualify row_number() over (
    partition by sightings.id
    order by
        named.number = sightings.number desc,
        named.orchestrator is not distinct from sightings.orchestrator desc,
        named.forge is null,
        abs(named.at_us - sightings.at_us),
        named.own_repo,
        named.forge
) = 1
