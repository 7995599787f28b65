-- description: One row per alias under which a request was seen alone, with the reply that has this alias.

select alias, alias_hash, min(record_id) as record_id, arg_min(record_hash, record_id) as record_hash
from published_requests
where record_hash <> alias_hash
    and alias_hash in (select alias_hash from published_requests where record_hash = alias_hash)
group by alias, alias_hash
