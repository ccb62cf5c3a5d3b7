select conversation_id
from {{ ref('int_labels') }}
group by conversation_id
having bool_or(disputed) or min(failed) != max(failed)
