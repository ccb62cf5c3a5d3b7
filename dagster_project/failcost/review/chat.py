"""A conversation's text: finding it, and laying it out so that it stays text."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from failcost.history.opening import open_catalog
from failcost.history.views import create_view
from failcost.inputs.schemas import MESSAGES
from failcost.orchestration.dry_run import scratch_files
from failcost.orchestration.registry import INPUTS
from failcost.sampling.kept_transcripts import Utterance, kept
from failcost.sampling.transcripts import utterances
from failcost.workspace.folder import Workspace

_FOLDED = {"system": "System prompt", "tool_call": "Tool call", "tool_result": "Tool result"}
_MOST_MARKDOWN_CHARACTERS = 50_000  # in one conversation. Past it, messages are shown as typed
_PREVIEW_CHARACTERS = 90


class _WebLinksOnly(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _link(renderer: Any, tokens: Sequence[Any], index: int, *_: object) -> str:
    address = escape(tokens[index].attrs["href"])
    return f'<a href="{address}" title="{address}" target="_blank" rel="noopener noreferrer">'


def _image(renderer: Any, tokens: Sequence[Any], index: int, *_: object) -> str:
    """Loading it would tell its host who is reading."""
    return str(escape(f"[image: {tokens[index].content} {tokens[index].attrs['src']}]"))


def _heading(renderer: Any, tokens: Sequence[Any], index: int, *_: object) -> str:
    """A message's headings are no part of the page's outline."""
    return '<p class="heading">' if tokens[index].nesting > 0 else "</p>"


def _cell(renderer: Any, tokens: Sequence[Any], index: int, *_: object) -> str:
    return f"<{tokens[index].tag}>"  # less its inline style, which the page's policy forbids


# Without `reference`, a line that defines a link would vanish from the transcript.
_MARKDOWN = _WebLinksOnly("js-default", {"breaks": True}).disable("reference")
for _name, _rule in (
    ("link_open", _link),
    ("image", _image),
    *((f"heading_{end}", _heading) for end in ("open", "close")),
    *((f"{tag}_open", _cell) for tag in ("th", "td")),
):
    _MARKDOWN.add_render_rule(_name, _rule)


@dataclass(frozen=True)
class Bubble:
    kind: str  # user, assistant, other or folded
    speaker: str
    said: Utterance
    text: str  # Markup where it is rendered
    preview: str


def _indented(text: str) -> str:
    """JSON is indented only where that changes no key and no number."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    laid_out = json.dumps(value, indent=2, ensure_ascii=False)
    return laid_out if "".join(laid_out.split()) == "".join(text.split()) else text


def preview(text: str) -> str:
    line = " ".join(text[: _PREVIEW_CHARACTERS * 4].split())
    return line if len(line) <= _PREVIEW_CHARACTERS else f"{line[:_PREVIEW_CHARACTERS]}…"


def bubbles(said: Iterable[Utterance]) -> list[Bubble]:
    """What a user typed is shown as they typed it."""
    found, allowance = [], _MOST_MARKDOWN_CHARACTERS
    for each in said:
        kind = "folded" if each.role in _FOLDED else each.role if each.role in ("user", "assistant") else "other"
        text = _indented(each.text) if kind == "folded" else each.text
        if kind == "assistant" and len(text) <= allowance:
            text, allowance = Markup(_MARKDOWN.render(text)), allowance - len(text)
        found.append(Bubble(kind, _FOLDED.get(each.role, each.role.capitalize()), each, text, preview(each.text)))
    return found


class Transcripts:
    """What a draw did not keep is looked for in the logs, once, and held in memory only."""

    def __init__(self) -> None:
        self._found: dict[str, list[Utterance]] = {}
        self._searching = Lock()

    def at_hand(self, workspace: Workspace, conversation_id: str) -> list[Utterance]:
        return kept(workspace, conversation_id) or self._found.get(conversation_id, [])

    def of(self, workspace: Workspace, conversation_id: str, with_it: Iterable[str]) -> list[Utterance]:
        """`with_it` are likely to be asked for next, and cost nothing more to find."""
        if said := self.at_hand(workspace, conversation_id):
            return said
        with self._searching:
            if conversation_id not in self._found:
                ids = sorted({conversation_id, *with_it} - self._found.keys())
                with scratch_files(workspace) as files:
                    create_view(files, open_catalog(files, INPUTS).history(MESSAGES.name), MESSAGES)
                    self._found |= {each: [] for each in ids} | utterances(files.connection, workspace, ids)
        return self._found[conversation_id]
