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
inner join stated_contexts as own on own.id = lenders.context_id
group by recipe
having 1 < greatest(
    min(place) filter (where own.agent <> ''),
    min(place) filter (where own.orchestrator <> ''),
    min(place) filter (where own.ticket <> ''),
    min(place) filter (where own.phase <> ''),
    min(place) filter (where own.project_key <> ''),
    min(place) filter (where own.project <> ''),
    min(place) filter (where own.repo <> ''),
    min(place) filter (where own.branch <> ''),
    min(place) filter (where own.directory <> ''),
    min(place) filter (where own."user" <> ''),
    min(place) filter (where own.host <> ''),
    min(place) filter (where has_labels)
)
