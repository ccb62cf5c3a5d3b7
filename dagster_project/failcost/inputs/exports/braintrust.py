"""Braintrust's logs: a row for each span, which carries its own scores."""

from failcost.inputs.cells.words import word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, newest, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores, value_of_key
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source
from failcost.text.sql import literal

_SPANS = Spans(
    conversation=tuple(f"metadata.{key}" for key in ("conversation_id", "session_id", "thread_id", "chat_id")),
    trace=("root_span_id", "id"),
    span=("span_id",),
    parent=("span_parents.0",),
    time=("created",),
    input=("input",),
    output=("output",),
    user=("metadata.user_id",),
    metadata=("metadata",),
    kind=("span_attributes.type",),
    name=("span_attributes.name", "name"),
)


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    return newest(table, table.text("id"), f"try_cast({table.text('_xact_id')} as hugeint)")


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    text, options = table.text, source.options
    is_scorer = f"{word(text('span_attributes.type'))} = 'score' or {word(text('span_attributes.purpose'))} = 'scorer'"
    if source.schema in TRAFFIC:
        return traffic(context, source, table.without(is_scorer), _SPANS)
    require(source, table, "Braintrust's logs with their scores", "scores")
    scores = table.named("scores")[0].json
    table = table.unnested(f"json_keys({scores})", "score_key")
    if source.schema.role == "label":
        named = [*options.columns.get("verdict", ()), *options.columns.get("modes", ()), *(options.mode_columns or ())]
        if not named:
            problem = (
                "Braintrust does not say which scores people gave. Name them with columns.verdict or mode_columns."
            )
            raise source.error(problem)
        is_named = f"lower(score_key) in ({', '.join(literal(name.lower()) for name in named)})"
        table = table.without(f"{is_scorer} or not {is_named}", "of scores that are not named as people's")
    target, judged = text(*_SPANS.conversation, *_SPANS.trace), text("span_id", "id")
    columns = ScoreColumns(target, judged, "score_key", value_of_key(scores, "score_key"), time=text("created"))
    return from_scores(context, source, table, columns)


EXPORT = Export(
    "Braintrust", TRACED_INPUTS, _shape, _flatten, span_signatures=(("root_span_id", "span_id"), ("_xact_id",))
)
