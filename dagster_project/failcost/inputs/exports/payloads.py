"""What was said, from the JSON that frameworks record as a span's input and output."""

import json
from contextlib import suppress

import duckdb

from failcost.inputs.surfaces import USER_ROLES
from failcost.workspace.warehouse import Connection

_FUNCTION = "failcost_said"
_MAX_DEPTH = 20
_KEYS = (
    "messages", "choices", "generations", "message", "content", "parts", "text", "input", "query", "question",
    "user_input", "user_message", "prompt", "output", "answer", "response", "result", "kwargs", "args",
)  # fmt: skip


def has_user_input(cell: str) -> str:
    """SQL that is false for nothing, for JSON with keys and no values, and for messages with none from a user."""
    is_hollow = rf"""regexp_full_match({cell}, '(\\*"\w+\\*"\s*:|[\s"\\{{}}\[\]:,]|null|None)*')"""
    role = r"""\\*"role\\*"\s*:\s*\\*"(?i)"""
    users = "|".join(USER_ROLES.strip("()'").split("', '"))
    lacks_user = f"regexp_matches({cell}, '{role}') and not regexp_matches({cell}, '{role}({users})')"
    return f"coalesce(not ({is_hollow} or ({lacks_user})), false)"


def _speaker(item: object) -> str | None:
    if not isinstance(item, dict):
        return None
    role = str(item.get("role") or (item.get("type") in ("human", "ai", "system", "tool") and item["type"]) or "")
    return "user" if f"'{role.lower()}'" in USER_ROLES else {"ai": "assistant"}.get(role, role) or None


def _words(value: object, speaker: str, depth: int = 0) -> str | None:
    if depth > _MAX_DEPTH or value is None or _speaker(value) not in (None, speaker):
        return None
    if isinstance(value, str):
        if value.lstrip().startswith(('"', "{", "[")):
            with suppress(ValueError, RecursionError):
                return _words(json.loads(value), speaker, depth + 1)
        return value
    if isinstance(value, list):
        found = [words for item in value if (words := _words(item, speaker, depth + 1))]
        # A list of messages repeats the whole conversation, and a list of parts is one message.
        return "\n".join(found[-1:] if any(map(_speaker, value)) else found) or None
    if isinstance(value, dict):
        keys = [key for key in _KEYS if key in value] or (list(value) if len(value) == 1 else [])
        if not keys and depth <= 1 and value:
            return json.dumps(value, ensure_ascii=False)
        return next((words for key in keys if (words := _words(value[key], speaker, depth + 1))), None)
    return str(value)


def said(connection: Connection, cell: str, speaker: str) -> str:
    """SQL for the last thing that `speaker`, user or assistant, says in a payload."""
    try:
        connection.execute(f"select {_FUNCTION}(null, null)")
    except duckdb.CatalogException:
        text = duckdb.sqltypes.VARCHAR
        connection.create_function(_FUNCTION, lambda payload, who: _words(payload, who) or "", [text, text], text)
    return f"{_FUNCTION}({cell}, '{speaker}')"
