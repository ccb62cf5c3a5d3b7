"""The built-in surfaces, found while the text is at hand: it is never stored."""

SURFACE_COLUMN = ("surface", "varchar")

_MIN_WORDS = 2  # "yes" twice answers two questions
_MIN_SHARED_WORD_SHARE = 0.5


def _earlier(others: str) -> str:
    """Another export may have a turn of these at a slightly different time."""
    return f"""
        union all
        select conversation_id, sent_at, null, text, null, false from ({others}) as other
        where role = 'user' and not exists (
            from own where own.conversation_id = other.conversation_id and own.text = other.text
                and abs(epoch(own.sent_at - other.sent_at)) <= 1
        )
        group by all
    """


def with_surfaces(messages: str, others: str | None = None) -> str:
    """SQL that marks a user turn `retry` or `rephrase` against the two user turns before it.

    `others` has further messages of the same conversations, which are compared with but not given back.
    """

    def close_to(earlier: str) -> str:
        shared = f"len(list_intersect(words, {earlier}))"
        either = f"(len(list_distinct(words)) + len(list_distinct({earlier})) - {shared})"
        return f"({shared} >= {_MIN_WORDS} and {shared} >= {_MIN_SHARED_WORD_SHARE} * {either})"

    return rf"""
        with messages as not materialized ({messages}),
        own as not materialized (
            select conversation_id, sent_at, intent, text, max(segments) as segments from messages
            where role = 'user' group by all
        ),
        turns as (
            select conversation_id, sent_at, intent, segments, is_own,
                regexp_extract_all(lower(text), '[\pL\pM\pN]+') as words,
                lag(words) over turn as previous, lag(words, 2) over turn as before_previous
            from (select *, true as is_own from own {_earlier(others) if others else ""})
            window turn as (partition by conversation_id order by sent_at, text)
        )
        select conversation_id, sent_at, intent, segments,
            case
                when len(words) >= {_MIN_WORDS} and (words = previous or words = before_previous) then 'retry'
                when {close_to("previous")} or {close_to("before_previous")} then 'rephrase'
            end as surface
        from turns where is_own
        union all
        select conversation_id, sent_at, intent, segments, null from messages where role != 'user'
    """
