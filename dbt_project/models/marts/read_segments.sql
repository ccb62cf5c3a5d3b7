with facts as (
    select
        *,
        {{ week_of('started_on') }} as week
    from {{ ref('int_read_facts') }}
)

select
    month,
    conversation_id,
    segment,
    value
from ({{ by_segment('facts') }})
