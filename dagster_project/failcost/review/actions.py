"""What a reviewer can do. Each action is on disk before it is answered."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from failcost.errors import FailcostError
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.review.desk import Desk
from failcost.review.modes import mode_name
from failcost.review.store import ARMS, RULING, Entry, Event, Place, Verdict, new_action
from failcost.review.votes import Votes
from failcost.text.formatting import listed, plural

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]


class StaleError(FailcostError):
    """The label has changed since the page was drawn. Sent again with `seen`, the new one replaces it."""

    def __init__(self, newest: Entry | None) -> None:
        self.seen, self.notes = (newest.event.action, newest.notes) if newest else ("", "")
        now = f"It now has {described(newest.verdict, newest.modes)}" if newest else "It has been undone"
        super().__init__(f"This conversation's label was changed in another tab. {now}. Save again to replace that.")


@dataclass(frozen=True)
class Outcome:
    said: str
    undo: str | None = None  # the action that can be taken back
    conversation_id: str | None = None  # to show next
    mode: str | None = None


class LabelForm(BaseModel):
    conversation_id: str
    verdict: Verdict | None  # none puts it off
    modes: list[Line] = []
    notes: Text = ""
    seen: str = ""  # the action that stood when the page was drawn


class DrawnLabelForm(LabelForm):
    arm: Literal["audit", "coding"]
    month: str


class NewModeForm(BaseModel):
    conversation_id: str
    name: Line
    description: Line = ""


class GiveModeForm(BaseModel):
    conversation_ids: list[str] = Field(max_length=10_000)
    name: Line
    description: Line = ""


class UndoForm(BaseModel):
    action: str


def described(verdict: str | None, modes: Sequence[str]) -> str:
    return f"{verdict}: {', '.join(modes)}" if modes else verdict or "no verdict yet"


def _modes(desk: Desk, form: LabelForm) -> list[str]:
    if unknown := set(form.modes) - {each.name for each in desk.modes()}:
        raise FailcostError(f"There is no longer a mode {listed(sorted(unknown))}. Load the page again.")
    return sorted(set(form.modes)) if form.verdict == "fail" else []


def _refuse_stale(newest: Entry | None, seen: str, entry: Entry) -> None:
    is_repeat = newest and (newest.verdict, newest.modes, newest.notes) == (entry.verdict, entry.modes, entry.notes)
    if (newest.event.action if newest else "") != seen and not is_repeat:
        raise StaleError(newest)


def _has_ruling(desk: Desk, conversation_id: str, month: str) -> bool:
    on_sheets = desk.sheet_votes().by_conversation.get(conversation_id, ())
    return any(vote.voter == RULING and not vote.source_file.endswith(REVIEW_SUFFIX) for vote in on_sheets) or any(
        (conversation_id, RULING) in desk.store.journal(Place(arm, month)).labels for arm in ARMS
    )


def label(desk: Desk, reviewer: str, form: DrawnLabelForm) -> Outcome:
    place, conversation_id = Place(form.arm, form.month), form.conversation_id
    if conversation_id not in desk.progress_of(place, reviewer).draw.conversation_ids:
        raise FailcostError(f"{conversation_id} is not in the {place.arm} draw of {place.month}.")
    entry = Entry(
        conversation_id=conversation_id,
        verdict=form.verdict,
        modes=_modes(desk, form),
        reviewer=reviewer,
        notes=form.notes,
        event=Event() if form.verdict else Event(kind="put off", ticked=form.modes or None),
    )
    with desk.store.writing():
        journal = desk.store.journal(place)
        if not form.verdict and entry.key in journal.labels:
            raise FailcostError("You have labelled this one already, so it cannot be put off.")
        # A conversation can be in both draws, and nobody should be in dispute with their own earlier label.
        held = {each: desk.store.journal(each).labels.get(entry.key) for each in (Place(a, place.month) for a in ARMS)}
        own = {each: earlier for each, earlier in held.items() if earlier}
        if form.verdict == "fail" and not form.modes and place not in own:
            entry.modes = [mode for each in own.values() for mode in each.modes]
        _refuse_stale(journal.newest(conversation_id, reviewer), form.seen, entry)
        if entry.key in journal.labels and _has_ruling(desk, conversation_id, place.month):
            raise FailcostError("It has a ruling, which counts in place of your label. Change that under Browse.")
        if form.verdict == "pass" and set(form.modes) - set(own[place].modes if place in own else ()):
            raise FailcostError("A mode is ticked. Press F to fail it, or untick the mode to pass it.")
        desk.claims.release(reviewer)
        for each in {place, *own} if form.verdict else {place}:
            desk.store.append(each, [entry])
    said = f"Saved {conversation_id} as {described(entry.verdict, entry.modes)}."
    return Outcome(said if form.verdict else f"Put off {conversation_id}. It will come back.", entry.event.action)


def corrections(
    votes: Votes, months: Mapping[str, str], conversation_id: str, reviewer: str
) -> tuple[str, list[Place]]:
    """Under which name, and in which files, a change to a conversation that has been read is saved.

    Its only reader corrects their own label. Anyone else makes a ruling, since a label given with the others' in view
    is no second opinion.
    """
    cast, month = votes.by_conversation.get(conversation_id), months.get(conversation_id)
    if not (cast and month):
        raise FailcostError(f"{conversation_id} has not been read, or is in no log.")
    places = [Place(arm, month) for arm in sorted({vote.arm for vote in cast})]
    return (reviewer, places) if {vote.voter for vote in cast} == {reviewer.lower()} else (RULING, places[:1])


def _event(signer: str, reviewer: str, action: str) -> Event:
    return Event(action=action, by=reviewer if signer == RULING else None)


def correct(desk: Desk, reviewer: str, form: LabelForm) -> Outcome:
    if not form.verdict:
        raise FailcostError("A ruling needs a verdict.")
    signer, places = corrections(desk.votes(), desk.months(), form.conversation_id, reviewer)
    entry = Entry(
        conversation_id=form.conversation_id,
        verdict=form.verdict,
        modes=_modes(desk, form),
        reviewer=signer,
        notes=form.notes,
        event=_event(signer, reviewer, new_action()),
    )
    with desk.store.writing():
        _refuse_stale(desk.store.journal(places[0]).newest(form.conversation_id, signer), form.seen, entry)
        for place in places:
            desk.store.append(place, [entry])
    verb = "Ruled" if signer == RULING else "Saved"
    return Outcome(f"{verb} {form.conversation_id} as {described(entry.verdict, entry.modes)}.", entry.event.action)


def _naming(
    desk: Desk, reviewer: str, conversation_id: str, form: NewModeForm | GiveModeForm
) -> tuple[str, list[Entry]]:
    """The mode's name, and the line that introduces it if it is new."""
    known = {each.name for each in desk.modes()}
    name = form.name if form.name in known else mode_name(desk.workspace, desk.sheet_votes(), form.name)
    event = Event(kind="new mode", mode=name, description=form.description)
    return name, [Entry(conversation_id=conversation_id, reviewer=reviewer, event=event)] * (name not in known)


def name_mode(desk: Desk, reviewer: str, form: NewModeForm) -> Outcome:
    drawn = [each.place for each in desk.progress(reviewer) if form.conversation_id in each.draw.conversation_ids]
    place = (drawn or corrections(desk.votes(), desk.months(), form.conversation_id, reviewer)[1])[0]
    name, lines = _naming(desk, reviewer, form.conversation_id, form)
    if lines:
        with desk.store.writing():
            desk.store.append(place, lines)
    elif name not in {each.name for each in desk.modes(place.month)}:
        raise FailcostError(f"{name} is not tracked in {place.month}. See its dates in the modes input.")
    return Outcome(f"Added the mode {name}." if lines else f"Ticked {name}.", mode=name)


def give_mode(desk: Desk, reviewer: str, form: GiveModeForm) -> Outcome:
    """It is added to the modes that each has. A dispute is left alone, since that would settle it unseen."""
    if not form.conversation_ids:
        raise FailcostError("Tick the conversations first.")
    action, lines = new_action(), defaultdict[Place, list[Entry]](list)
    with desk.store.writing():
        votes, months = desk.votes(), desk.months()
        ids = [each for each in dict.fromkeys(form.conversation_ids) if each not in votes.disputed]
        if not ids:
            raise FailcostError("Those are in dispute. Rule on each of them under Disputes.")
        name, introduction = _naming(desk, reviewer, ids[0], form)
        tracked = {month: {each.name for each in desk.modes(month)} for month in set(months.values())}
        for conversation_id in ids:
            signer, places = corrections(votes, months, conversation_id, reviewer)
            if not introduction and name not in tracked[places[0].month]:
                raise FailcostError(f"{name} is not tracked in {places[0].month}. See its dates in the modes input.")
            modes = sorted({name, *(mode for each in votes.outcomes[conversation_id] for mode in each.modes)})
            for place in places:
                before = desk.store.journal(place).newest(conversation_id, signer)
                entry = Entry(
                    conversation_id=conversation_id,
                    verdict="fail",
                    modes=modes,
                    reviewer=signer,
                    notes=before.notes if before else "",
                    event=_event(signer, reviewer, action),
                )
                lines[place].append(entry)
        for entry in introduction:
            entry.event.action = action
            next(iter(lines.values())).insert(0, entry)
        for place, entries in lines.items():
            desk.store.append(place, entries)
    left = len(set(form.conversation_ids)) - len(ids)
    disputed = f" Left out {left:,} in dispute." if left else ""
    return Outcome(f"Gave {name} to {plural(len(ids), 'conversation')}.{disputed}", action)


def undo(desk: Desk, reviewer: str, form: UndoForm) -> Outcome:
    undone = []
    with desk.store.writing():
        journals = [desk.store.journal(place) for place in desk.store.places()]
        stands = [
            journal.labels[each.key] is each
            for journal in journals
            for each in journal.standing
            if each.event.action == form.action and each.event.kind == "label"
        ]
        if stands and not any(stands):
            raise FailcostError("That label has been replaced since, perhaps in another tab. Load the page again.")
        for place in desk.store.places():
            if lines := desk.store.journal(place).undoing(form.action):
                desk.store.append(place, lines)
                undone += [each.conversation_id for each in lines]
    if not undone:
        raise FailcostError("That has been undone already.")
    if len(set(undone)) > 1:
        return Outcome(f"Undid the change to {plural(len(set(undone)), 'conversation')}.")
    return Outcome(f"Undid the last change to {undone[0]}.", conversation_id=undone[0])
