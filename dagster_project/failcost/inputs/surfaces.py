"""The built-in surfaces, found while the text is at hand: it is never stored."""

USER_ROLES = "('user', 'human', 'customer')"
SURFACE_COLUMN = ("surface", "varchar")

_MIN_WORDS = 2  # "yes" twice answers two questions
_MIN_SHARED_WORD_SHARE = 0.5


def with_surfaces(messages: str) -> str:
    """SQL that marks a user turn `retry` or `rephrase` against the two user turns before it."""

    def close_to(earlier: str) -> str:
        shared = f"len(list_intersect(words, {earlier}))"
        either = f"(len(list_distinct(words)) + len(list_distinct({earlier})) - {shared})"
        return f"({shared} >= {_MIN_WORDS} and {shared} >= {_MIN_SHARED_WORD_SHARE} * {either})"

    return rf"""
        with messages as not materialized ({messages}),
        turns as (
            select conversation_id, sent_at, intent,
                regexp_extract_all(lower(text), '[\pL\pM\pN]+') as words,
                lag(words) over turn as previous, lag(words, 2) over turn as before_previous
            from (select distinct conversation_id, sent_at, intent, text from messages where role in {USER_ROLES})
            window turn as (partition by conversation_id order by sent_at, text)
        )
        select conversation_id, sent_at, intent,
            case
                when len(words) >= {_MIN_WORDS} and (words = previous or words = before_previous) then 'retry'
                when {close_to("previous")} or {close_to("before_previous")} then 'rephrase'
            end as surface
        from turns
        union all
        select conversation_id, sent_at, intent, null from messages where role not in {USER_ROLES}
    """
