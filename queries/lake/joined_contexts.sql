-- description: One row per owner's context whose gaps other sources fill, as in `store.merge.joined_context`.

select
    recipe as id,
    arg_min(source, place) as source,
    arg_min(machine, place) as machine,
    min(session) as session,
    arg_min(nullif(agent, ''), place) as agent,
    arg_min(nullif(orchestrator, ''), place) as orchestrator,
    arg_min(nullif(ticket, ''), place) as ticket,
    arg_min(nullif(phase, ''), place) as phase,
    arg_min(nullif(project_key, ''), place) as project_key,
    arg_min(nullif(project, ''), place) as project,
    arg_min(nullif(repo, ''), place) as repo,
    arg_min(nullif(branch, ''), place) as branch,
    arg_min(nullif(directory, ''), place) as directory,
    arg_min(nullif("user", ''), place) as "user",
    arg_min(nullif(host, ''), place) as host,
    arg_min(context_id, place) filter (where has_labels) as labels_context_id
from (select distinct recipe, context_id, place from request_claims where lends) as lenders
inner join stated_contexts on stated_contexts.id = lenders.context_id
group by recipe
having 1 < greatest(
    min(place) filter (where agent <> ''),
    min(place) filter (where orchestrator <> ''),
    min(place) filter (where ticket <> ''),
    min(place) filter (where phase <> ''),
    min(place) filter (where project_key <> ''),
    min(place) filter (where project <> ''),
    min(place) filter (where repo <> ''),
    min(place) filter (where branch <> ''),
    min(place) filter (where directory <> ''),
    min(place) filter (where "user" <> ''),
    min(place) filter (where host <> ''),
    min(place) filter (where has_labels)
)
