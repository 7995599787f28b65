-- description: One row per former name that GitHub has redirected, with the repository that it last led to.
-- only if: select 1 from contexts join labels on context_id = contexts.id
--   where source = 'github' and name = 'github.former_name'
-- returns: forge varchar, former varchar, repo varchar

with redirects as (
    select
        split_part(labels.value, '/', 1) as forge,
        substr(labels.value, instr(labels.value, '/') + 1) as former,
        contexts.repo,
        contexts.last_us
    from stored_labels as labels
    inner join stored_contexts as contexts on contexts.id = labels.context_id
    where labels.name = 'github.former_name' and contexts.source = 'github'
),

openings as (
    select contexts.repo, max(sightings.opened_us) as last_opened_us
    from stored_pull_sightings as sightings
    inner join stored_contexts as contexts on contexts.id = sightings.context_id
    where sightings.witness = 1
    group by contexts.repo
)

-- A pull request that GitHub says was opened under the former name since then shows that the name is in use again.
select redirects.forge, redirects.former, redirects.repo
from redirects
left join openings on openings.repo = redirects.former
where coalesce(openings.last_opened_us, 0) <= redirects.last_us
qualify row_number() over (partition by redirects.former order by redirects.last_us desc, redirects.repo) = 1
