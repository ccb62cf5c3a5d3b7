"""Text, ids, names and the words that people use for yes, no and nothing."""

import string
from collections.abc import Iterable

from failcost.text.sql import literal

_SPACE = r"[\x00\s\p{Z}\x{200B}\x{FEFF}]"
_NOTHING = ("", "null", "nan", "nat", "none", "n/a", "na", "<na>", "\\n", "undefined", "-", "--", "\u2013", "\u2014")
TRUE = ("1", "1.0", "true", "t", "yes", "y", "x", "✓", "✔", "☑", "wahr", "vrai", "ja", "oui")
FALSE = ("0", "0.0", "false", "f", "no", "n", "☐", "falsch", "faux", "nein", "non")

# What a spreadsheet or a float leaves of a long number.
ROUNDED_ID = r"\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}\.0"


def let(value: str, name: str, body: str) -> str:
    """`body` with `name` bound to `value`. Unlike a subquery, it runs only for the rows in its CASE branch."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def one_of(value: str, words: Iterable[str]) -> str:
    listed = ", ".join(map(literal, words))
    return f"({value} in ({listed}))" if listed else "false"


def narrow(cell: str) -> str:
    """East Asian keyboards type wide forms of ASCII letters and digits."""
    usual = string.ascii_letters + string.digits + ".,%_"
    wide = "".join(chr(ord(character) + 0xFEE0) for character in usual)
    return f"if(strlen({cell}) = length({cell}), {cell}, nfc_normalize(translate({cell}, '{wide}', '{usual}')))"


def trimmed(cell: str) -> str:
    return f"regexp_replace({cell}, '^{_SPACE}+|{_SPACE}+$', '', 'g')"


def word(cell: str) -> str:
    """Lower case, less the spaces, quotes and full stop around it."""
    around = rf"""^({_SPACE}|")+|({_SPACE}|[".!\x{{FE0F}}])+$"""
    return f"lower(regexp_replace({cell}, '{around}', '', 'g'))"


def is_empty(cell: str) -> str:
    return f"coalesce({trimmed(cell)} = '', true)"


def is_nothing(cell: str) -> str:
    """Blank, or a program's spelling of blank."""
    return f"coalesce({one_of(word(cell), _NOTHING)}, true)"


def as_text(cell: str) -> str:
    return f"nullif({trimmed(cell)}, '')"


def as_id(cell: str) -> str:
    """Undoes what writers wrap an id in: JSON's quotes, a spreadsheet's guards, a float's `.0`."""
    unwrapped = rf"""regexp_replace({trimmed(cell)}, '^=?"(.*)"$|^''([=+@-].*)$|^(\d{{1,15}})\.0$', '\1\2\3')"""
    unusable = f"regexp_full_match(bare_id, '(?i)|null|nan|none|n/a|<na>|undefined|#[a-z/]+[!?]|#n/a|{ROUNDED_ID}')"
    plain = (
        f"strlen({cell}) > 4 and {cell} >= '0' and {cell} < '{{' and {cell}[-1] between '0' and 'z' "
        f"and not contains({cell}, '.') and not contains({cell}, '+') and {cell} != 'undefined'"
    )
    return f"case when {plain} then {cell} else {let(unwrapped, 'bare_id', f'if({unusable}, null, bare_id)')} end"


def as_name(cell: str) -> str:
    """`Asks Again` and `asks-again` are `asks_again`."""
    return rf"nullif(trim(regexp_replace(lower({narrow(cell)}), '[^\pL\pM\pN]+', '_', 'g'), '_'), '')"


def as_category(cell: str) -> str:
    """Only case and spacing are dropped, so `C++` and `C#` stay apart."""
    joined = rf"regexp_replace(lower({narrow(cell)}), '({_SPACE}|[_-])+', '_', 'g')"
    return f"""case when not {is_nothing(cell)} then trim({joined}, '"_.') end"""


def as_names(cell: str, known: Iterable[str] = ()) -> str:
    """Commas separate names too, except inside a known name."""
    by_comma = f"if({one_of(as_name('part'), known)}, [part], string_split(part, ','))"
    parts = rf"flatten(list_transform(regexp_split_to_array({cell}, '[;|\n；]'), lambda part: {by_comma}))"  # noqa: RUF001
    each = f"case when not {is_nothing('piece')} then {as_name('piece')} end"
    return f"list_sort(list_distinct(list_transform({parts}, lambda piece: {each})))"


def as_boolean(cell: str) -> str:
    body = f"case when {one_of('said', TRUE)} then true when {one_of('said', FALSE)} then false end"
    return f"case {cell} when 'true' then true when 'false' then false else {let(word(cell), 'said', body)} end"
