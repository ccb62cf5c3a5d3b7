{#
    The conversations that each surface judged and did not flag, on one side of the recount.
    A conversation's verdicts are gathered as bits, 62 surfaces to a word, so that equal conversations are counted
    together before they are spread over surfaces and segments.
#}
{% macro cleared_counts(sign) %}
with judges as (
    select
        surface,
        cast(floor(place / 62) as int) as word,
        cast(pow(2, place % 62) as bigint) as bit
    from (
        select surface, row_number() over (order by surface) - 1 as place
        from {{ log_rows('flags', sign) }}
        where not flagged
        group by surface
    ) as numbered
),

cleared as (
    select
        verdicts.conversation_id,
        judges.word,
        bit_or(judges.bit) & ~bit_or(if(verdicts.flagged, judges.bit, 0)) as bits
    from ({{ verdicts(sign) }}) as verdicts
    inner join judges on verdicts.surface = judges.surface
    group by verdicts.conversation_id, judges.word
),

{{ conversations(sign=sign, only_if='exists (select 1 from judges)') }},

alike as (
    select month, {{ week_of('started_on') }} as week, intent, segments, word, bits, count(*) as conversations
    from conversations
    inner join cleared on conversations.conversation_id = cleared.conversation_id
    group by month, week, intent, segments, word, bits
)

select month, segment, value, intent, judges.surface, sum(conversations) as conversations
from ({{ by_segment('alike') }}) as sliced
inner join judges on sliced.word = judges.word and (sliced.bits & judges.bit) != 0
group by month, segment, value, intent, judges.surface
{% endmacro %}
