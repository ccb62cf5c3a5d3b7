"""LangSmith's runs and feedback. A run's own `session_id` is its project, and never the conversation."""

from failcost.inputs.cells.words import is_nothing, word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, newest, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores, value_of_key
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_METADATA = ("extra.metadata", "metadata")


def _metadata(*keys: str) -> tuple[str, ...]:
    return tuple(f"{holder}.{key}" for holder in _METADATA for key in keys)


_RUNS = Spans(
    conversation=(*_metadata("session_id", "thread_id", "conversation_id"), "thread_id"),
    trace=("trace_id", "id"),
    span=("id",),
    parent=("parent_run_id", "parent_run_ids.0"),
    time=("start_time",),
    input=("inputs",),
    output=("outputs",),
    user=_metadata("user_id"),
    metadata=_METADATA,
    kind=("run_type",),
    not_conversations=("session_id",),
)


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    text = table.text
    if table.find("reference_example_id"):
        table = table.without(f"not {is_nothing(text('reference_example_id'))}", "from evaluation runs")
    if source.schema in TRAFFIC:
        return traffic(context, source, table, _RUNS)
    # These means merge every reviewer and judge, which can nominate but is no verdict.
    if source.schema.name == "flags" and (stats := table.find("feedback_stats")):
        mean = value_of_key(stats.json, "score_key", "/avg")
        scores = ScoreColumns(
            text(*_RUNS.conversation, *_RUNS.trace), text("id"), "score_key", mean, time=text("start_time")
        )
        return from_scores(context, source, table.unnested(f"json_keys({stats.json})", "score_key"), scores)
    require(source, table, "LangSmith's feedback records", "key")
    scores = ScoreColumns(
        target=text("feedback_thread_id", "trace_id", "run_id"),
        judged=text("run_id", "trace_id", "feedback_thread_id"),
        name=text("key"),
        value=text("value", "score"),
        number=text("score"),
        time=text("modified_at", "created_at"),
        created=text("created_at"),
        reviewer=text("feedback_source.user_name", "feedback_source.user_id"),
        by_person=f"{word(text('feedback_source.type'))} = 'app'",
        origin="feedback_source",
    )
    return from_scores(context, source, newest(table, text("id"), text("modified_at")), scores)


EXPORT = Export(
    "LangSmith",
    TRACED_INPUTS,
    _shape,
    signatures=(("feedback_source", "key"),),
    span_signatures=(("dotted_order",), ("run_type", "trace_id")),
)
