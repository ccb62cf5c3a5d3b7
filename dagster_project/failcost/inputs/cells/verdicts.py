"""The words that reviewers use for pass and fail."""

from collections.abc import Mapping

from failcost.inputs.cells.words import let, one_of, word
from failcost.text.sql import literal

PASS = ("pass", "passed", "p", "good", "ok", "okay", "success", "correct", "no failure", "✅", "👍")
FAIL = ("fail", "failed", "failure", "bad", "incorrect", "not ok", "❌", "👎")
UNREAD = ("skip", "skipped", "unread", "todo", "tbd", "pending")


def as_verdict(cell: str, own_words: Mapping[str, str]) -> str:
    """`pass`, `fail` or `unread`. NULL for a word that could mean either, such as 1."""
    own = " ".join(f"when said = {word(literal(said))} then '{meaning}'" for said, meaning in own_words.items())
    usual = " ".join(
        f"when {one_of('said', words)} then '{meaning}'"
        for meaning, words in (("pass", PASS), ("fail", FAIL), ("unread", UNREAD))
    )
    return let(rf"regexp_replace({word(cell)}, '^(\d)\.0$', '\1')", "said", f"case {own} {usual} end")
