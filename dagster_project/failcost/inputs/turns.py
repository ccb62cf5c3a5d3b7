"""Who said what, from the messages of model APIs, agent frameworks and chat logs."""

import json
from contextlib import suppress
from typing import Any, TypedDict

from failcost.inputs.cells.nested import PYTHON_STARTS, python_as_json

ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "model", "bot", "chatbot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool_call", "function_call"), "tool_call"),
    **dict.fromkeys(("tool_result", "tool", "function", "function_response", "observation"), "tool_result"),
}
ROLE_KEYS = ("role", "from", "speaker", "sender", "author")
TEXT_KEYS = ("content", "parts", "text", "value", "body", "message", "utterance")

_MAX_DEPTH = 20
_PAYLOAD_KEYS = (
    "messages", "choices", "generations", "message", "content", "parts", "text", "input", "query", "question",
    "user_input", "user_message", "prompt", "output", "answer", "response", "result", "kwargs", "args",
)  # fmt: skip
_CALLS = ("tool_use", "server_tool_use", "tool_call", "tool-call", "function_call", "function")
_RESULTS = ("tool_result", "tool-result", "tool_call_response", "function_call_output")
_RASA_OWN_ACTIONS = ("action_listen", "action_session_start", "utter_")


class Turn(TypedDict):
    role: str
    text: str


def _first(item: dict[str, Any], *keys: str) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def _decoded(text: str | None) -> Any:
    """The value that a text spells, or else the text."""
    if text and text.lstrip().startswith(('"', "{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads((text.startswith(PYTHON_STARTS) and python_as_json(text)) or text)
    return text


def _from_otlp(value: Any, depth: int = 0) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or depth > _MAX_DEPTH:
        return value
    if "values" in value and len(value) == 1:
        items = value["values"] or []
        if items and all(isinstance(item, dict) and "key" in item for item in items):
            return {item["key"]: _from_otlp(item.get("value"), depth + 1) for item in items}
        return [_from_otlp(item, depth + 1) for item in items]
    if depth or "kvlistValue" in value or "stringValue" in value:
        return _from_otlp(_first(value, *value), depth + 1)
    return value


def _role(item: object) -> str | None:
    """A word that is not in ROLES is kept, since the `roles` setting may explain it."""
    if not isinstance(item, dict):
        return None
    named = _first(item, *ROLE_KEYS)
    if isinstance(named, dict):
        named = _first(named, "role", "type")
    if isinstance(named, str) and ("role" in item or any(key in item for key in TEXT_KEYS)):
        return ROLES.get(named.lower(), named)
    kind = _first(item, "event", "type")
    return ROLES.get(kind) if isinstance(kind, str) and kind not in _CALLS else None


def _as_text(value: Any, depth: int) -> str:
    if isinstance(value, list) and (parts := _turns(value, "", depth + 1)):
        return "\n".join(part["text"] for part in parts)
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _call(call: Any) -> Turn:
    call = (_first(call, "function", "functionCall", "toolUse") or call) if isinstance(call, dict) else call
    if not isinstance(call, dict):
        return Turn(role="tool_call", text=str(call))
    arguments = _as_text(_first(call, "arguments", "args", "input"), _MAX_DEPTH)
    return Turn(role="tool_call", text=f"{_first(call, 'name', 'toolName') or ''}({arguments})")


def _tool_turn(item: dict[str, Any], depth: int) -> Turn | None:
    if item.get("type") in _CALLS or "functionCall" in item or "toolUse" in item:
        return _call(item)
    if item.get("event") == "action" and not str(item.get("name")).startswith(_RASA_OWN_ACTIONS):
        return _call(item)
    wrapped = _first(item, "functionResponse", "toolResult")
    if isinstance(wrapped, dict) or item.get("type") in _RESULTS or _role(item) == "tool_result":
        result = _first(wrapped if isinstance(wrapped, dict) else item, *TEXT_KEYS, "output", "response", "result")
        return Turn(role="tool_result", text=_as_text(result, depth))
    return None


def _message(item: dict[str, Any], role: str, depth: int) -> list[Turn]:
    inner = item["data"] if isinstance(item.get("data"), dict) and "content" in item["data"] else item
    content = _first(inner, *TEXT_KEYS)
    # What a person types stays as it is, even where it looks like JSON.
    is_words = isinstance(content, str) and not content.startswith(('[{"type"', "[{'type'"))
    said = [Turn(role=role, text=content)] if is_words else _turns(content, role, depth + 1)
    calls = _first(inner, "tool_calls", "function_call") or []
    calls = _decoded(calls) if isinstance(calls, str) else calls
    found = [*(turn for turn in said if turn["text"]), *map(_call, calls if isinstance(calls, list) else [calls])]
    return found or [Turn(role=role, text="")]


def _turns(value: Any, speaker: str, depth: int = 0) -> list[Turn]:
    """Words that name no speaker are `speaker`'s."""
    if depth > _MAX_DEPTH or value is None:
        return []
    if isinstance(value, str):
        decoded = _decoded(value)
        return [Turn(role=speaker, text=value)] if decoded is value else _turns(_from_otlp(decoded), speaker, depth + 1)
    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[0], str) and value[0] in ROLES:
            return _turns(value[1], ROLES[value[0]], depth + 1)
        found = [turn for item in value for turn in _turns(item, speaker, depth + 1)]
        if any(_role(item) or isinstance(item, list) for item in value):
            return found
        joined: list[Turn] = []  # the parts of one message
        for turn in found:
            if joined and joined[-1]["role"] == turn["role"] == speaker:
                joined[-1]["text"] += f"\n{turn['text']}"
            else:
                joined.append(turn)
        return joined
    if not isinstance(value, dict):
        return [Turn(role=speaker, text=str(value))]
    if tool := _tool_turn(value, depth):
        return [tool]
    if role := _role(value):
        return _message(value, role, depth)
    keys = [key for key in _PAYLOAD_KEYS if key in value] or (list(value) if len(value) == 1 else [])
    if not keys and depth <= 2 and value and "type" not in value:
        return [Turn(role=speaker, text=json.dumps(value, ensure_ascii=False))]
    return next((found for key in keys if (found := _turns(value[key], speaker, depth + 1))), [])


def of_message(message: str | None) -> list[Turn]:
    """One item of a log's list. An event that is no message gives no turn, and one that names no role a blank role."""
    item = _decoded(message)
    if isinstance(item, dict) and ("event" in item or "type" in item) and not any(map(item.get, ROLE_KEYS)):
        return [turn for turn in _turns(item, "") if turn["role"]]
    return _turns(item, "")


def _after_last_question(turns: list[Turn]) -> list[Turn]:
    asked = [i for i, turn in enumerate(turns) if turn["role"] == "user"]
    return turns[asked[-1] :] if asked else turns


def of_trace(asked: str | None, answered: str | None) -> list[Turn]:
    """A payload often repeats the whole conversation, so only the last question and what follows it are new."""
    before, after = _after_last_question(_turns(asked, "user")), _after_last_question(_turns(answered, "assistant"))
    question = before[0] if before and before[0]["role"] == "user" else Turn(role="user", text="")
    # An output that repeats the question also repeats the tool calls since.
    rest = after[1:] if after and after[0]["role"] == "user" else [t for t in before[1:] if "tool" in t["role"]] + after
    return [question, *(turn for turn in rest if turn["text"] and turn["role"] != "system")]
