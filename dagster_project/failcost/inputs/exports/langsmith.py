"""LangSmith's runs and feedback. A run's own `session_id` is its project, and never the conversation."""

from failcost.inputs.cells.words import is_nothing, word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, newest, require, unnested
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_RUNS = Spans(
    conversation=(*(f"extra.metadata.{key}" for key in ("session_id", "thread_id", "conversation_id")), "thread_id"),
    trace=("trace_id", "id"),
    span=("id",),
    parent=("parent_run_id",),
    time=("start_time",),
    input=("inputs",),
    output=("outputs",),
    user=("extra.metadata.user_id",),
    intent=("extra.metadata.intent",),
)


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    text = table.text
    if table.find("reference_example_id"):
        table = table.without(f"not {is_nothing(text('reference_example_id'))}", "from evaluation runs")
    if source.schema in TRAFFIC:
        return traffic(context, source, table, _RUNS)
    # These means merge every reviewer and judge, which can nominate but is no verdict.
    if source.schema.name == "flags" and (stats := table.find("feedback_stats")):
        mean = f"json_extract_string({stats.json}, '/' || replace(replace(score_key, '~', '~0'), '/', '~1') || '/avg')"
        scores = ScoreColumns(
            text(*_RUNS.conversation, *_RUNS.trace), text("id"), "score_key", mean, time=text("start_time")
        )
        return from_scores(context, source, unnested(table, f"json_keys({stats.json})", "score_key"), scores)
    require(source, table, "LangSmith's feedback records", "key")
    scores = ScoreColumns(
        target=text("trace_id", "run_id"),
        judged=text("run_id", "trace_id"),
        name=text("key"),
        value=text("value", "score"),
        number=text("score"),
        time=text("modified_at", "created_at"),
        reviewer=text("feedback_source.user_name", "feedback_source.user_id"),
        by_person=f"{word(text('feedback_source.type'))} = 'app'",
        origin="feedback_source",
    )
    return from_scores(context, source, newest(table, text("id"), text("modified_at")), scores)


EXPORT = Export(
    "LangSmith", TRACED_INPUTS, (("dotted_order",), ("run_type", "trace_id"), ("feedback_source", "key")), _shape
)
