"""Prints what `failcost check` found."""

from collections.abc import Sequence

import click

from failcost.cli.terminal import heading, paragraph, verbatim
from failcost.errors import InputError
from failcost.history.remarks import size
from failcost.history.updating import NO_TRAFFIC, has_traffic
from failcost.inputs.files import stray_files
from failcost.inputs.questions import AmbiguousInputError, alike
from failcost.orchestration.dry_run import DryRun, Finding, check_own_suites
from failcost.orchestration.registry import INPUTS
from failcost.text.formatting import percent, plural, some_of
from failcost.workspace.folder import Workspace

_MOST_SHOWN = 6


def _line(label: str, text: str) -> None:
    if text:
        paragraph(f"  {label:<9}{text}", " " * 11)


def _print_questions(group: Sequence[AmbiguousInputError]) -> None:
    error, has_supposed = group[0], False
    for ambiguity in error.ambiguities:
        if ambiguity.is_follow_up and not has_supposed:
            has_supposed = True
            _line("", "Supposing the first answer to each question above:")
        _line("QUESTION", str(ambiguity))
        for number, answer in enumerate(ambiguity.answers, 1):
            paragraph(f"{'':11}{number}. {answer}", " " * 14)
            for setting in ambiguity.lines_of(answer):
                verbatim(f"{'':18}{setting}")
    _line("FAULT", error.also.problem if error.also else "")
    if len(group) > 1:
        _line("", f"The same goes for {', '.join(each.source.name for each in group[1:])}.")
    _line("", error.advice)


def _print_faults(faults: Sequence[InputError]) -> None:
    """A folder's files often share one question, which is shown once."""
    others = [fault for fault in faults if not isinstance(fault, AmbiguousInputError)]
    for fault in others:
        _line("FAULT", fault.problem)
    for setting in dict.fromkeys(fault.setting for fault in others if fault.setting):
        click.echo(f"\n# In failcost.toml:\n{setting}")
    for group in alike(faults):
        _print_questions(group)


def _print_finding(finding: Finding) -> None:
    present = finding.history.present_sources
    heading(f"{finding.schema.name}: {size(finding.history)}")
    _line("files", some_of([f"{entry.source} ({entry.rows:,})" for entry in present], _MOST_SHOWN))
    mappings = (
        ", ".join(name if name == origin else f"{name} <- {origin}" for name, origin in e.columns.items())
        for e in [entry for entry in present if entry.rows] or present
    )
    for mapping in list(dict.fromkeys(mappings))[:_MOST_SHOWN]:
        _line("columns", mapping)
    _line("unused", some_of(list(dict.fromkeys(header for entry in present for header in entry.unused))))
    months = [f"{month} ({count:,})" for month, count in finding.months.items()]
    _line("months", ", ".join(months if len(months) <= 14 else [months[0], f"{len(months) - 13} more", *months[-12:]]))
    if finding.user_turns is not None:
        _line("turns", f"{finding.user_turns:,} by users")
    _line("flagged", some_of([f"{surface} ({count:,})" for surface, count in finding.surfaces.items()], 30))
    if finding.reads:
        _line("labels", "{:,} read, {:,} with a fail, {:,} unread".format(*finding.reads))
        _line("modes", some_of(finding.modes))
    if finding.matched is not None:
        unmatched = list(map(repr, finding.unmatched_examples))
        example = f"; {', '.join(unmatched)} {'are' if unmatched[1:] else 'is'} not" if unmatched else ""
        share = percent(finding.matched / finding.ids)
        _line("matched", f"{finding.matched:,} of {finding.ids:,} ids ({share}) are logged conversations{example}")
    for remark in finding.remarks:
        _line("note", remark)
    _print_faults(finding.faults)


def _is_empty(finding: Finding) -> bool:
    """As the templates of `failcost init` are, with nothing to say about them."""
    return not (finding.faults or finding.remarks or any(entry.rows for entry in finding.history.present_sources))


def print_findings(workspace: Workspace, result: DryRun) -> bool:
    """Returns whether a run would accept the inputs."""
    findings = result.findings
    absent = [finding.schema.name for finding in findings if not (finding.history.sources or finding.faults)]
    empty = [finding.schema.name for finding in findings if finding.schema.name not in absent and _is_empty(finding)]
    for finding in findings:
        if finding.schema.name not in (*absent, *empty):
            _print_finding(finding)
    faults = sum(len(finding.faults) for finding in findings)

    heading("Workspace")
    _line("settings", f"Months end in {workspace.settings.time_zone}, and prices are in {workspace.settings.currency}.")
    _line("empty", ", ".join(empty))
    _line("absent", ", ".join(absent))
    try:
        _line("not read", some_of(stray_files(workspace, INPUTS)))
    except InputError as error:
        _print_faults([error])
        faults += 1
    try:
        check_own_suites(workspace)
    except InputError as error:
        _print_faults([error])
        faults += 1
    if result.stop:
        click.echo(f"\n{result.stop}")
        faults += 1
    if not faults and not has_traffic(result.catalog):
        _line("FAULT", NO_TRAFFIC)
        faults += 1
    click.echo(f"\n{plural(faults, 'fault')} to put right." if faults else "\nThe inputs are ready for `failcost run`.")
    return not faults
