-- description: One row per request and context that shows it. Where `owner_context_id` is set, it carries the spend.
-- large: yes

select *, coalesce(reported_nano, priced_nano) as list_nano
from amended_requests as requests
anti join outweighed_contexts on outweighed_contexts.context_id = requests.context_id
