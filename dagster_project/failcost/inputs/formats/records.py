"""JSON and JSONL: a list of objects, one object a line, or a reply that holds the list."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from failcost.inputs.formats.grid import check_width, scratch_table
from failcost.inputs.formats.headers import columns_named, spellings
from failcost.inputs.formats.limits import MAX_CELL_BYTES, MAX_DOCUMENT_BYTES, MAX_NESTING, MB
from failcost.inputs.formats.pages import could_be_a_page, next_page, stated_rows
from failcost.inputs.formats.table import EMPTY, FAULT, Cell, Scan, TextTable, plain, pointer
from failcost.inputs.formats.text import UTF8, as_utf8, encoding_of, head
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.inputs.turns import ROLE_KEYS
from failcost.text.formatting import plural
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_MOST_REPLY_KEYS = 10
_USUAL_LISTS = (
    "data", "tickets", "conversations", "results", "rows", "records", "items", "runs", "spans", "events", "value",
)  # fmt: skip

KeyPath = tuple[str, ...]


def _check_nesting(source: Source, start: bytes) -> None:
    if start.count(b"[") + start.count(b"{") <= MAX_NESTING:
        return
    outside_strings = b"".join(re.sub(rb"(?s)\\.", b"", start).split(b'"')[::2])
    brackets = re.sub(rb"[^\[\]{}]+", b"", outside_strings)
    if max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0) > MAX_NESTING:
        raise source.error(f"it is nested deeper than the limit of {MAX_NESTING} levels.")


def member(value: str, key: str) -> str:
    return f"json_extract_string({value}, {pointer([key])})"


def keys_of(connection: Connection, relation: str, value: str = "json") -> list[str]:
    keys = f"select distinct unnest(json_keys({value})) from {relation} order by 1"
    return [key for (key,) in connection.execute(keys).fetchall()]


def _objects_table(connection: Connection, source: Source, objects: str, file: Scan | None = None) -> TextTable:
    """`objects` has the column json, and is all of `file` if that is given. A key's spellings are one column."""
    keys = keys_of(connection, objects)
    check_width(source, keys)
    alike = defaultdict(list)
    for place, key in enumerate(keys):
        alike[plain(key)].append(place)
    numbered = file.numbered if file else f"(select json, row_number() over () as source_row from {objects})"
    is_stray = "not starts_with(json, '{') and json_type(json) not in ('OBJECT', 'NULL')"

    def stray_row(located: Source) -> Any:
        strays = connection.execute(f"select source_row from {numbered} where {is_stray} limit 1").fetchall()
        return next((located.error("expected an object with a key for each column.", row=r) for (r,) in strays), None)

    if not keys and (error := stray_row(source)):
        raise error
    members = f"json_extract_string(json, [{', '.join(pointer([key]) for key in keys or [''])}]) as members"
    relation = f"(select source_row, json, {members} from {numbered} where if({is_stray}, error('{FAULT}'), true))"
    cells = tuple(
        Cell(keys[own[0]], f"coalesce({', '.join(f'members[{place + 1}]' for place in own)})") for own in alike.values()
    )
    return TextTable(relation, cells, decimal=".", uneven_row=stray_row, has_free_keys=True, scan=file)


def _lists(structure: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, list[str]]]:
    """Each list of objects in a value, with the objects' keys."""
    if isinstance(structure, dict):
        for key, inner in structure.items():
            yield from _lists(inner, (*path, key))
    elif isinstance(structure, list) and path and structure[:1] != ["VARCHAR"]:
        yield path, list(structure[0]) if structure and isinstance(structure[0], dict) else []


def _items(objects: str, paths: Sequence[KeyPath]) -> str:
    lists = ", ".join(f"json_extract(json_extract(json, {pointer(path)}), '$[*]')" for path in paths)
    return f"(select unnest(list_concat({lists})) as json from {objects})"


def _count(connection: Connection, objects: str, paths: Sequence[KeyPath]) -> int:
    return int(connection.execute(f"select count(*) from {_items(objects, paths)}").fetchall()[0][0])


def _row_lists(connection: Connection, source: Source, objects: str, first: Sequence[Any]) -> list[KeyPath]:
    """Where the rows lie, if the file's own objects are not the rows. `first` has the structure of the first few."""
    lists, options, count = dict(_lists(first[0])), source.options, columns_named(source)
    if options.rows:
        known = {".".join(path): path for path in lists}
        for name in (name for name in options.rows if name and name not in known):
            raise source.error(f"`rows` names {name!r}, but the file's lists are: {', '.join(known) or 'none'}.")
        return [known[name] for name in dict.fromkeys(options.rows) if name]
    keys = list(first[0]) if isinstance(first[0], dict) else []
    ids = spellings(source, source.schema.columns[0]) - {"id"}
    has_id = bool(set(map(plain, keys)) & {"id", "senderid", *ids})
    # The messages of one conversation are no list of conversations.
    chats = [path for path, own in lists.items() if {*ROLE_KEYS, "event"} & set(own) and not ids & set(map(plain, own))]
    usual = [(key,) for key in (source.schema.name, *_USUAL_LISTS) if (key,) in lists and (key,) not in chats]
    fitting = [path for path, own in lists.items() if count(own) > count(keys) and path not in chats]
    # A reply has few keys beside its list, and a row with a list of its own has many.
    if usual and not has_id and len(keys) <= _MOST_REPLY_KEYS and (usual[0] != ("events",) or len(keys) < 3):
        rivals = (path for path in fitting if not options.format and count(lists[path]) >= count(lists[usual[0]]))
        fitting = list(dict.fromkeys([usual[0], *rivals]))
    elif options.format or (has_id and len(first) > 1):
        return []
    if len(fitting) < 2:
        return fitting
    names = [".".join(path) for path in fitting]
    answers = [
        Answer(name, plural(_count(connection, objects, [path]), "row"), rows=name)
        for name, path in zip(names, fitting, strict=True)
    ]
    answers.append(Answer("All of them", plural(_count(connection, objects, fitting), "row"), rows=names))
    raise ask(source, f"several of its lists look like {source.schema.name}. Which holds the rows?", answers)


def _refuse_first_pages(connection: Connection, source: Source, objects: str, paths: Sequence[KeyPath]) -> None:
    no_rows = ("".join(f"{{{json.dumps(key)}:" for key in path) + "null" + "}" * len(path) for path in paths)
    rest = f"json_merge_patch(json, {', '.join(map(literal, no_rows))})"
    last = f"select arg_max({rest}, n) from (select json, row_number() over () as n from {objects})"
    reply = json.loads(connection.execute(last).fetchall()[0][0])
    if source.options.complete or source.options.is_fetched or not isinstance(reply, dict):
        return
    rows = _count(connection, objects, paths)
    total = stated_rows(reply) if source.schema.role != "table" else 0  # the total of a table may be money
    if next_page(reply):
        problem = "it is one page of a longer reply, which goes on at its next cursor."
    elif rows < total:
        problem = f"it is one page of a longer reply, which has {total:,} rows to this file's {rows:,}."
    elif any(reply.values()) and could_be_a_page(reply, rows):
        problem = f"it has exactly {rows:,} rows, as a first page would, and does not say that they are all."
    else:
        return
    raise source.error(
        f"{problem} Once this input's files hold every row, set complete = true. "
        "For many APIs, `url` or `server` can fetch all the pages."
    )


def _frame_columns(connection: Connection, objects: str, first: Sequence[Any]) -> list[tuple[str, str]]:
    """Each header with SQL for the list of its cells, in a table that pandas' to_json wrote as one object."""
    frame = first[0] if len(first) == 1 and isinstance(first[0], dict) else {}
    if set(frame) - {"index"} == {"columns", "data"}:
        names = "json_extract_string(json, '$.columns[*]')"
        is_table = f"list_distinct(json_array_length(json, '$.data[*]')) = [len({names})]"
        for (headers,) in connection.execute(f"select {names} from {objects} where {is_table}").fetchall():
            index = [("index", "json_extract_string(json, '$.index[*]')")] * (frame.get("index") == ["VARCHAR"])
            return index + [(name, f"json_extract_string(json, '$.data[*][{i}]')") for i, name in enumerate(headers)]
    columns = list(frame.values())
    if len(columns) > 1 and all(isinstance(c, dict) and c and list(c) == list(columns[0]) for c in columns):
        if all(map(str.isdecimal, frame)):  # by row, under the rows' numbers
            return [(name, f"[{member('each', name)} for each in json_extract(json, '$.*')]") for name in columns[0]]
        return [(name, f"json_extract_string(json -> {pointer([name])}, '$.*')") for name in frame]
    return []


def open_records(connection: Connection, source: Source, path: Path, folder: Path) -> TextTable:
    if (encoding := encoding_of(source, head(path))) not in UTF8:
        path = as_utf8(path, encoding, folder)
    start = head(path).removeprefix(b"\xef\xbb\xbf").strip()
    _check_nesting(source, start)
    # DuckDB sets aside room for the largest value, which in a file of many rows is one row.
    has_many = re.match(rb"\[|\{.*\}\s*\n\s*\{", start) and not source.options.url
    most = MAX_CELL_BYTES if has_many else max(MAX_CELL_BYTES, min(path.stat().st_size + MB, MAX_DOCUMENT_BYTES))
    options = f"format = 'auto', maximum_object_size = {most}, compression = 'none', hive_partitioning = false"
    file = Scan("read_json_objects", options, path)
    objects = file.of([path])
    structures = f"select json_structure(json) from (from {objects} limit 2)"
    first = [json.loads(structure) for (structure,) in connection.execute(structures).fetchall()]
    if not first:
        return EMPTY
    if frame := _frame_columns(connection, objects, first):
        columns = ", ".join(f"unnest({cells}) as c{i}" for i, (_, cells) in enumerate(frame))
        rows = f"select *, row_number() over () as source_row from (select {columns} from {objects})"
        cells = tuple(Cell(header, f"c{i}") for i, (header, _) in enumerate(frame))
        return replace(EMPTY, relation=scratch_table(connection, rows), cells=cells, decimal=".")
    if lists := _row_lists(connection, source, objects, first):
        _refuse_first_pages(connection, source, objects, lists)
        items = scratch_table(connection, f"from {_items(objects, lists)}")
        return replace(_objects_table(connection, source, items), is_reply=True)
    return _objects_table(connection, source, objects, file)
