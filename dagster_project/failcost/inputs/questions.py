"""What an input leaves open. Each reading is shown with its result, and the user's answer becomes a setting."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from failcost.errors import InputError
from failcost.inputs.source import Source, toml, toml_key

# An answer adds to these tables, and replaces any other setting.
_TABLES = ("columns", "combine", "cutoffs", "drop", "keep", "mark_words", "marks", "roles", "verdicts")


class Answer:
    def __init__(self, meaning: str, result: str, **settings: Any) -> None:
        self.meaning, self.result, self.settings = meaning, result, settings

    def __str__(self) -> str:
        return f"{self.meaning}: {self.result}" if self.result else self.meaning

    def assignments(self) -> Iterator[tuple[tuple[str, ...], Any]]:
        for name, value in self.settings.items():
            yield from (((name, key), each) for key, each in value.items()) if name in _TABLES else [((name,), value)]

    @property
    def lines_by_key(self) -> dict[tuple[str, ...], str]:
        return {keys: f"{'.'.join(map(toml_key, keys))} = {toml(value)}" for keys, value in self.assignments()}

    @property
    def lines(self) -> list[str]:
        return list(self.lines_by_key.values())

    def applied_to(self, source: Source) -> Source:
        options = source.options.model_dump(exclude_unset=True)
        for (*tables, key), value in self.assignments():
            (options.setdefault(tables[0], {}) if tables else options)[key] = value
        return replace(source, options=type(source.options).model_validate(options))


@dataclass(frozen=True)
class Ambiguity:
    question: str
    answers: Sequence[Answer]
    row: int | None = None
    column: str | None = None
    is_follow_up: bool = False  # found by supposing answers to those before it, so other answers may settle it
    file: str = ""  # with its sheet, in a workbook
    taken: frozenset[tuple[str, ...]] = frozenset()  # keys that the settings or an earlier answer may have set

    def __str__(self) -> str:
        return InputError(self.file, self.question, row=self.row, column=self.column).problem

    def lines_of(self, answer: Answer) -> list[str]:
        """TOML refuses a key that is set twice."""
        lines = answer.lines_by_key.items()
        return [line + "  # replaces any earlier line for this key" * (keys in self.taken) for keys, line in lines]

    @property
    def lines(self) -> list[str]:
        """Each answer, with the settings that give it."""
        numbered = enumerate(self.answers, 1)
        return [
            line for n, each in numbered for line in (f"{n}. {each}", *(f"     {own}" for own in self.lines_of(each)))
        ]


def _with_taken_keys(source: Source, ambiguities: Sequence[Ambiguity]) -> Iterator[Ambiguity]:
    taken = {keys for keys, _ in Answer("", "", **source.options.model_dump(exclude_defaults=True)).assignments()}
    for each in ambiguities:
        yield replace(each, taken=frozenset(taken))
        taken |= {keys for answer in each.answers for keys, _ in answer.assignments()}


class AmbiguousInputError(InputError):
    """It has a `setting` to paste only where there is nothing to choose."""

    def __init__(self, source: Source, ambiguities: Sequence[Ambiguity], also: InputError | None = None) -> None:
        ambiguities = list(_with_taken_keys(source, ambiguities))
        self.source, self.ambiguities, self.also = source, ambiguities, also
        first = ambiguities[0]
        is_settled = all(len(each.answers) == 1 for each in ambiguities)
        last = {keys: line for each in ambiguities for keys, line in each.answers[0].lines_by_key.items()}
        setting = "\n".join([source.section, *last.values()])
        super().__init__(
            first.file, first.question, row=first.row, column=first.column, setting=setting if is_settled else None
        )
        asked = ["\n".join([str(each), *(f"  {line}" for line in each.lines)]) for each in ambiguities]
        self.args = ("\n\n".join([*asked, *([str(also)] if also else []), self.advice]),)

    @property
    def advice(self) -> str:
        source = self.source
        section = source.section.removeprefix("# Under ").removesuffix(":")
        advice = "Run `failcost check --ask`, or copy the lines of your answers into failcost.toml, under"
        if source.is_alone or source.options.is_fetched:
            names = {name for each in self.ambiguities for answer in each.answers for name in answer.settings}
            tables = [name for name in _TABLES if name in names and getattr(source.options, name)]
            braces = "".join(f" If it has `{name} = {{ ... }}`, put that entry inside the braces." for name in tables)
            return f"{advice} {section}.{braces}"
        return (
            f"{advice} a new [[inputs.{source.schema.name}.sources]] with path = {toml(source.name)}. "
            f"Give it the file's other settings too. Under {section} the answers would hold for other files as well."
        )


def ask_all(source: Source, ambiguities: Sequence[Ambiguity]) -> AmbiguousInputError:
    located = [replace(each, file=source.name, row=each.row and source.editor_row(each.row)) for each in ambiguities]
    return AmbiguousInputError(source, located)


def ask(
    source: Source, question: str, answers: Sequence[Answer], *, row: int | None = None, column: str | None = None
) -> InputError:
    if not answers:
        return source.error(question, row=row, column=column)
    return ask_all(source, [Ambiguity(question, answers, row, column)])


def alike(faults: Iterable[InputError]) -> list[list[AmbiguousInputError]]:
    """The ambiguous sources, grouped where they share their settings and raise the same questions."""
    groups = defaultdict(list)
    for fault in faults:
        if isinstance(fault, AmbiguousInputError):
            first = (each for each in fault.ambiguities if not each.is_follow_up)
            choices = tuple((each.column, *sorted(tuple(answer.lines) for answer in each.answers)) for each in first)
            groups[fault.source.section, choices].append(fault)
    return list(groups.values())
