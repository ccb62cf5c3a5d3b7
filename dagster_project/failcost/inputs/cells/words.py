"""Text, ids, names and the words that people use for yes, no and nothing."""

import string
from collections.abc import Iterable

from failcost.text.sql import literal

_USUAL = string.ascii_letters + string.digits + ".,%_"
_WIDE = "".join(chr(ord(character) + 0xFEE0) for character in _USUAL)
_SPACE = r"[\x00\s\p{Z}\x{200B}\x{FEFF}]"
_NOTHING = ("", "null", "nan", "nat", "none", "n/a", "na", "<na>", "\\n", "undefined", "-", "--", "\u2013", "\u2014")
# Airtable writes a ticked box as `checked`, and Notion as `Yes` or `__YES__`.
TRUE = (
    "1", "1.0", "true", "t", "yes", "y", "x", "✓", "✔", "☑", "☒", "[x]", "checked", "__yes__",
    "wahr", "vrai", "ja", "oui",
)  # fmt: skip
FALSE = ("0", "0.0", "false", "f", "no", "n", "☐", "[ ]", "unchecked", "__no__", "falsch", "faux", "nein", "non")

# What a spreadsheet or a float leaves of a long number.
ROUNDED_ID = r"\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}\.0"
# A list, an object, several lines, a sentence or a long text. Ids are stored, so none of these may pass for one.
NOT_AN_ID = r"""(?s)\[.*\]|\{\s*\\?["'].*|.*\n.*|(\S+\s+){5}.*|.{201,}"""


def let(value: str, name: str, body: str) -> str:
    """`body` with `name` bound to `value`. Unlike a subquery, it runs only for the rows in its CASE branch."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def one_of(value: str, words: Iterable[str]) -> str:
    listed = ", ".join(map(literal, words))
    return f"({value} in ({listed}))" if listed else "false"


def narrow(cell: str) -> str:
    """East Asian keyboards type wide forms of ASCII letters and digits."""
    return f"if(strlen({cell}) = length({cell}), {cell}, nfc_normalize(translate({cell}, '{_WIDE}', '{_USUAL}')))"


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
    no_id = f"(?i)|null|nan|none|n/a|<na>|undefined|#[a-z/]+[!?]|#n/a|{ROUNDED_ID}|{NOT_AN_ID}"
    unusable = f"regexp_full_match(bare_id, {literal(no_id)})"
    odd = [f"contains({cell}, {each})" for each in ("'.'", "'+'", "' '", "chr(10)")]
    odd += [f"ends_with({cell}, {each})" for each in ("'\"'", "chr(9)", "chr(13)", "chr(0)")]
    plain = (
        f"strlen({cell}) between 5 and 200 and strlen({cell}) = length({cell}) and {cell} >= '0' and {cell} < '{{' "
        f"and not (starts_with({cell}, '[') or {cell} = 'undefined' or {' or '.join(odd)})"
    )
    return f"case when {plain} then {cell} else {let(unwrapped, 'bare_id', f'if({unusable}, null, bare_id)')} end"


def as_name(cell: str) -> str:
    """`Asks Again` and `asks-again` are `asks_again`."""
    return rf"nullif(trim(regexp_replace(lower({narrow(cell)}), '[^\pL\pM\pN]+', '_', 'g'), '_'), '')"


def as_category(cell: str) -> str:
    """Only case and spacing are dropped, so `C++` and `C#` stay apart."""
    joined = rf"regexp_replace(lower({narrow(cell)}), '({_SPACE}|[_-])+', '_', 'g')"
    return f"""case when not {is_nothing(cell)} then trim({joined}, '"_.') end"""


def as_segment(cell: str) -> str:
    """One line in lower case, so `GPT-4o` is `gpt-4o`. `NA` is kept, because it is also a region."""
    tidy = rf"""trim(regexp_replace(lower({narrow(cell)}), '({_SPACE}|\pC)+', ' ', 'g'), '" ')"""
    return f"case when {cell} is null then null when {word(cell)} = 'na' or not {is_nothing(cell)} then {tidy} end"


def _split(text: str, separators: str, also_whole: str = "") -> str:
    return rf"regexp_extract_all({text}, '(?:{also_whole}\([^()]*\)|\[[^\[\]]*\]|[^{separators}])+')"


def as_names(cell: str, known: Iterable[str] = ()) -> str:
    """The cell may be a list. Commas separate names too, except inside brackets, quotes or a known name.

    `/`, `+` and `&` separate only names that are all known.
    """
    known = list(known)
    cell = rf"regexp_replace({cell}, ' \(https?://[^\s)]*\)', '', 'g')"  # Notion writes a relation with its link
    listed = f"coalesce(json_extract_string(try_cast({cell} as json), '$[*]'), try_cast({cell} as varchar[]), [{cell}])"
    items = f"if(starts_with(ltrim({cell}), '['), {listed}, [{cell}])"
    by_semicolon = "flatten(list_transform({}, lambda item: {}))".format(items, _split("item", r";|\n\x{FF1B}"))
    pieces = _split("part", ",", '"[^"]*"|')
    by_comma = f"if({one_of(as_name('part'), known)}, [part], {pieces})"
    parts = f"flatten(list_transform({by_semicolon}, lambda part: {by_comma}))"
    halves = "regexp_split_to_array(joined, '[/+&]')"
    are_known = (
        f"list_bool_and(list_transform({halves}, lambda half: coalesce({one_of(as_name('half'), known)}, false)))"
    )
    split = f"if({are_known} and not {one_of(as_name('joined'), known)}, {halves}, [joined])"
    parts = f"flatten(list_transform({parts}, lambda joined: {split}))" if known else parts
    each = f"case when not {is_nothing('piece')} then {as_name('piece')} end"
    return f"if({cell} is null, null, list_sort(list_distinct(list_transform({parts}, lambda piece: {each}))))"


def as_boolean(cell: str) -> str:
    body = f"case when {one_of('said', TRUE)} then true when {one_of('said', FALSE)} then false end"
    return f"case {cell} when 'true' then true when 'false' then false else {let(word(cell), 'said', body)} end"


def matches(cell: str, patterns: Iterable[str]) -> str:
    """Case does not matter, `*` is any text, and an empty pattern is a blank cell."""

    def one(pattern: str) -> str:
        escaped = "".join({"*": "%", "%": "!%", "_": "!_", "!": "!!"}.get(c, c) for c in pattern.strip(' ".!'))
        return f"{word(cell)} like lower({literal(escaped)}) escape '!'" if escaped else is_nothing(cell)

    return f"coalesce({' or '.join(map(one, patterns))}, false)"
