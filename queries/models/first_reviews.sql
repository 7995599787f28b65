-- description: One row per pull request that a person other than its author had reviewed when the window ended.
-- empty without: stored_reviews
-- returns: forge varchar, repo varchar, number bigint, first_review_us bigint

select
    pulls.forge,
    pulls.repo,
    pulls.number,
    min(reviews.at_us) as first_review_us
from stored_reviews as reviews
inner join stored_contexts as contexts on contexts.id = reviews.context_id
left join renamed_repos as renamed on renamed.forge = reviews.forge and renamed.former = contexts.repo
inner join pulls
    on pulls.forge = reviews.forge and pulls.repo = coalesce(renamed.repo, contexts.repo) and pulls.number = reviews.number
-- A reply in a thread is a review too.
where not coalesce(lower(reviews.reviewer) = lower(pulls.author), false) and reviews.at_us < $until_us
group by pulls.forge, pulls.repo, pulls.number
