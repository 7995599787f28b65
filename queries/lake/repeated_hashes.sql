-- description: The hashes of the requests that need merging. All others skip it, and their ids are never read.

select record_hash from published_requests group by record_hash having count(*) > 1
union
select record_hash from alias_replies
union
select alias_hash from alias_replies
