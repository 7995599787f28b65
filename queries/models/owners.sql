-- description: One row per context, with everything that says whose its records are.
-- kept: yes

select
    own.context_id,
    own.source,
    own.session,
    own.orchestrator,
    own.ticket,
    own.phase,
    own.has_requests,
    own.first_us,
    own.last_us,
    coalesce(own.agent, run.agent) as agent,
    coalesce(own.project_key, run.project_key, regexp_replace(own.ticket, '-[0-9]+$', ''), own.project) as project,
    coalesce(own.repo, pull_repos.repo, run.repo) as repo,
    coalesce(own.branch, run.branch) as branch,
    coalesce(own.directory, run.directory) as directory,
    coalesce(own."user", run."user") as "user",
    coalesce(own.host, run.host, own.machine) as host,
    context_labels.labels
from session_contexts as own
left join ticket_contexts as run on run.ticket = case when own.session is null then own.ticket end
left join pull_repos on pull_repos.ticket = own.ticket
left join context_labels on context_labels.context_id = own.context_id
