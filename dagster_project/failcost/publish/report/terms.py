"""The report's terms. Each is explained under the first passage that uses it."""

import re

from markupsafe import Markup

from failcost.text.formatting import percent

MARK = "<!--terms-->"  # templates put it after each passage
# Each term, the words that count as a use of it, and what it means.
TERMS = (
    ("Mode", r"modes?", "one named way in which a conversation goes wrong."),
    ("Occurrence", r"occurrences?", "a conversation that has the mode, estimated for all traffic."),
    ("Case", r"cases?", "a conversation in which a reviewer found the mode."),
    ("Read", r"reads", "a conversation that a reviewer has read and passed or failed."),
    (
        "Band",
        r"bands?|\d+%? to \S*\d",
        "the range that the evidence allows, at {confidence} confidence. It is in brackets or small type.",
    ),
    ("Run rate", r"run rates?", "what a mode costs a month from now on, judged from up to six steady months."),
    ("Constraint", r"constraints?", "a mode that is held to a limit and never priced."),
    ("Audit", r"audit", "conversations drawn at random from all traffic, and read."),
    ("Flag", r"flags?|flagged|surfaces?", "an automatic hint of failure, such as a retry. Its source is a surface."),
    ("Pool", r"pool", "the conversations that have any flag."),
    ("Coding sample", r"coding|coded", "conversations drawn from where failures are likely, and given their modes."),
    ("Judge", r"judges?", "a model that flags conversations for one mode."),
    ("Segment", r"segments?", "a part of the traffic, such as one week, intent or release."),
    ("Intent", r"intents?", "what the user came for."),
    ("Lead", r"leads?", "a segment in which flags fire unusually often. Only reads can confirm it."),
    ("Stratum", r"strat(um|a)", "conversations that had the same chance of being read."),
    ("Floor", r"floor", "only what the flags caught. The truth may be much higher."),
    ("Projection", r"project(ion|ed)", "a mode's share of the failures that have modes, applied to all failures."),
    ("Provisional", r"provisional", "resting on very few reads."),
    ("Recall", r"recall", "the share of real cases that were flagged."),
    ("Precision", r"precision", "the share of flags that were real cases."),
    ("Blind spot", r"blind.spots?", "a mode that the flags catch clearly less often than others."),
    ("Hand-off", r"hand-?offs?", "a conversation or message that went to a person."),
    ("Threshold", r"thresholds?", "the confidence from which a router answers. Below it, it hands off."),
    (
        "Validation",
        r"validation|test messages",
        "the messages on which a setting is chosen. Other, test messages then score it.",
    ),
    ("Alpha", r"alpha", "Krippendorff's measure of agreement: 1 is full agreement, and 0 is chance."),
)


def with_terms(html: str, confidence: float) -> str:
    unexplained, passages = list(TERMS), html.split(MARK)
    for number, passage in enumerate(passages[:-1]):
        text = re.sub(r"(?s)<(style|nav|title)\b.*?</\1>|<[^>]*>", " ", passage) if unexplained else ""
        new: list[tuple[str, str, str]] = []
        # An explanation may use a term of its own.
        while used := [term for term in unexplained if re.search(rf"(?i)\b({term[1]})\b", text)]:
            unexplained = [term for term in unexplained if term not in used]
            new, text = new + used, " ".join(meaning for *_, meaning in used)
        items = (
            Markup("<li><dfn>{}</dfn>: {}</li>").format(n, m.format(confidence=percent(confidence))) for n, _, m in new
        )
        passages[number] += f'<ul class="terms">{"".join(items)}</ul>' if new else ""
    return "".join(passages)
