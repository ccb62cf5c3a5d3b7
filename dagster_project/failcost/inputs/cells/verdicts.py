"""The words that reviewers use for pass and fail."""

from collections.abc import Mapping

from failcost.inputs.cells.words import as_boolean, let, one_of, word
from failcost.text.sql import literal

PASS = ("pass", "passed", "p", "good", "ok", "okay", "success", "correct", "no failure", "✅", "👍")
FAIL = ("fail", "failed", "failure", "bad", "incorrect", "not ok", "❌", "👎")
UNREAD = ("skip", "skipped", "unread", "todo", "tbd", "pending", "")
# In a cell of modes or of surfaces, these say that there is none.
NO_MODE = (
    "no_failure", "no_failures", "no_issue", "no_issues", "no_error", "no_mode", "nothing", "pass", "passed", "ok",
    "good",
)  # fmt: skip


def verdict_word(cell: str) -> str:
    """Less the wrapping of a float, or of a list with one item."""
    return rf"""regexp_replace({word(cell)}, '^(\d)\.0$|^\[\s*["'']?([^"'',]*)["'']?\s*\]$', '\1\2')"""


def as_verdict(cell: str, own_words: Mapping[str, str]) -> str:
    """`pass`, `fail` or `unread`. NULL for a word that could mean either, such as 1."""

    def fits(own: str) -> str:
        if own.endswith("*") and own.strip("* "):  # stars alone may be a grade
            return f"starts_with(said, {literal(own[:-1].lower())})"
        return f"said = {verdict_word(literal(own))}"

    longest_first = sorted(own_words, key=lambda said: (said.endswith("*"), -len(said)))
    own = " ".join(f"when {fits(said)} then '{own_words[said]}'" for said in longest_first)
    usual = " ".join(
        f"when {one_of('said', words)} then '{meaning}'"
        for meaning, words in (("pass", PASS), ("fail", FAIL), ("unread", UNREAD))
    )
    return let(verdict_word(cell), "said", f"case {own} {usual} end")


def as_tick(cell: str, own_words: Mapping[str, bool]) -> str:
    """True or false, in the usual words or the team's own."""
    own = " ".join(f"when {verdict_word(literal(said))} then {tick}" for said, tick in own_words.items())
    return f"case {verdict_word(cell)} {own} else {as_boolean(cell)} end" if own else as_boolean(cell)


def as_mark(cell: str, own_words: Mapping[str, bool], is_good_news: bool) -> str:
    """Whether a mode's own column says that the mode is there. ✅ could be a tick or a pass, so it is neither."""
    tick = as_tick("said", own_words)
    failed, passed = (one_of("said", filter(str.isascii, words)) for words in (FAIL, PASS))
    body = f"coalesce({'not ' * is_good_news}({tick}), case when {failed} then true when {passed} then false end)"
    return let(verdict_word(cell), "said", body)
