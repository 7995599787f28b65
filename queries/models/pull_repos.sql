-- description: One row per ticket that has a pull request, with the repository of the one seen last.
-- empty without: stored_pull_sightings
-- returns: ticket varchar, repo varchar

with named as (
    select coalesce(ticket, {ticket_in(branch)}) as ticket, ticket is null as is_guessed, repo, last_us
    from stored_contexts
    where repo is not null and id in (select context_id from stored_pull_sightings)
)

select ticket, repo
from named
where ticket is not null
qualify row_number() over (partition by ticket order by is_guessed, last_us desc nulls last, repo) = 1
