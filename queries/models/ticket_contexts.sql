-- description: One row per ticket, with what its contexts say of it. Runs and pull requests take these as their own.
-- only if: select 1 from contexts where ticket is not null or (session is null and coalesce(branch, directory) is not null)
-- returns: ticket varchar, agent varchar, project_key varchar, project varchar, repo varchar, branch varchar,
--   directory varchar, user varchar, host varchar

select
    ticket,
    min(agent) as agent,
    min(project_key) as project_key,
    min(project) as project,
    min(repo) as repo,
    coalesce(min(case when contains(upper(branch), ticket) then branch end), min(branch)) as branch,
    min(directory) as directory,
    min("user") as "user",
    min(host) as host
from session_contexts
where ticket is not null
group by ticket
