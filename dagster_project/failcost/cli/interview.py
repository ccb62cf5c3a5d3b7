"""`failcost check --ask`: puts each open question, and records its answer as a setting."""

from collections.abc import Sequence

import click

from failcost.cli.terminal import heading, paragraph
from failcost.errors import InputError
from failcost.inputs.answers import record_answers
from failcost.inputs.questions import Ambiguity, Answer, alike
from failcost.workspace.folder import Workspace


def _with_own_limit(answer: Answer) -> Answer:
    """The number in an offered cut-off is only an example."""
    for surface, cutoff in answer.settings.get("cutoffs", {}).items():
        for direction in set(cutoff) - {"equals"}:
            limit = click.prompt(f"A score is a flag {direction}", cutoff[direction], type=float)
            return Answer(answer.meaning, "", cutoffs={surface: {direction: limit}})
    return answer


def _put(ambiguity: Ambiguity) -> Answer | None:
    click.echo()
    paragraph(str(ambiguity))
    for number, answer in enumerate(ambiguity.answers, 1):
        paragraph(f"  {number}. {answer}", " " * 5)
    # There is no default, so that Enter decides nothing.
    chosen = click.prompt("Your answer, or 0 to leave it open", type=click.IntRange(0, len(ambiguity.answers)))
    return _with_own_limit(ambiguity.answers[chosen - 1]) if chosen else None


def put_questions(workspace: Workspace, faults: Sequence[InputError], asked: set[str]) -> bool:
    """Returns whether the settings changed. A question in `asked` is not put again."""
    for group in alike(faults):
        error = group[0]
        ambiguities = [each for each in error.ambiguities if not each.is_follow_up and str(each) not in asked]
        if not ambiguities:
            continue
        heading(", ".join(each.source.name for each in group))
        given = []
        for ambiguity in ambiguities:
            if answer := _put(ambiguity):
                given.append(answer)
            asked.add(str(ambiguity))
        if given:
            record_answers(workspace, [each.source for each in group], given)
            click.echo(f"Written to {workspace.settings_file.name}.")
    return Workspace.open(workspace.root).settings != workspace.settings
