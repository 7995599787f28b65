-- description: The stored requests, less those that were replaced, and with the times that their sessions give them.
-- large: yes
-- only if: select 1 from contexts where has_requests and source in ('claude-stream', 'codex-rollout', 'otel')
-- otherwise: stored_requests

-- Two parts, so that a window still skips the files and rows outside it.
select requests.*
from stored_requests as requests
anti join (select id from replaced_requests union all select id from redated_requests) as amended
    on amended.id = requests.id

union all

select requests.* replace (redated_requests.at_us as at_us)
from stored_requests as requests
inner join redated_requests on redated_requests.id = requests.id
