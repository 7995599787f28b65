-- description: One row per record that could not be read. Its text is not kept.
-- public: yes
-- column rejected_at: When it was first met.
-- column file: The file that it was first met in.
-- column line: Its line in that file.
-- column cause: What is wrong with it.

select make_timestamp(at_us) as rejected_at, file, line, cause
from stored_rejects
