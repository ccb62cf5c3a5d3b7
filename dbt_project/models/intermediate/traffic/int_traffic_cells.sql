select
    month,
    intent,
    surfaces,
    handoff_file,
    count(*) as conversations,
    bit_or(1 << (day_of_month - 1)) as day_bits
from {{ ref('int_conversation_facts') }}
group by month, intent, surfaces, handoff_file
