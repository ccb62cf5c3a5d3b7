"""Brings the inputs up to date: land what changed, erase or take back what was asked, judge, and present.

A run and `failcost check` both come through here, so they accept and refuse the same things.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from failcost.errors import FailcostError, InputError
from failcost.history import forgetting
from failcost.history.catalog import Catalog
from failcost.history.integrity import refuse_damage
from failcost.history.landing import LandElsewhere, Landing
from failcost.history.questions import MissingRowsError, Question
from failcost.history.records import Answer
from failcost.history.retention import Retention
from failcost.history.standing_handoffs import refuse_ties, refuse_two_readings
from failcost.history.store import LandedFiles
from failcost.history.undoing import take_back, undone_version
from failcost.history.views import check_constraints, create_view
from failcost.inputs.declaration import InputSchema
from failcost.inputs.schemas import TRAFFIC
from failcost.text.formatting import some_of

NO_TRAFFIC = "There are no conversations. Put a log at inputs/conversations.csv or inputs/messages.csv."


def has_traffic(catalog: Catalog) -> bool:
    return any(catalog.history(name).in_force for name in ("conversations", "messages", "routing_predictions"))


@dataclass(frozen=True)
class Instructions:
    """What the user has said beyond the settings."""

    missing_rows: Answer | None = None
    undo: int | None = None
    forget_month: str | None = None  # YYYY-MM
    forget_file: str | None = None

    @property
    def has_action(self) -> bool:
        return any(each is not None for each in (self.undo, self.forget_month, self.forget_file))


def _refuse(schema: InputSchema, error: InputError) -> None:
    raise error


@dataclass
class Update:
    """It changes `catalog` in memory and writes new landed files. Nothing counts until the catalog is committed."""

    files: LandedFiles
    catalog: Catalog
    instructions: Instructions = field(default_factory=Instructions)
    on_fault: Callable[[InputSchema, InputError], None] = _refuse
    land_elsewhere: LandElsewhere | None = None
    views: dict[str, str] = field(default_factory=dict)  # the SQL of each raw view
    _questions: list[Question] = field(default_factory=list)
    _judge_from: dict[str, int] = field(default_factory=dict)

    def _land(self, schema: InputSchema) -> None:
        try:
            Landing(self.files, self.catalog, schema).land(lambda e: self.on_fault(schema, e), self.land_elsewhere)
        except InputError as error:
            self.on_fault(schema, error)

    def _judge(self, schema: InputSchema) -> None:
        catalog, history = self.catalog, self.catalog.history(schema.name)
        standing_answer = self.files.workspace.settings.input(schema.name).missing_rows
        retention = Retention(self.files, catalog, schema, self.instructions.missing_rows or standing_answer)
        has_new_traffic = any(
            each.name in self._judge_from
            or any(version.run == catalog.this_run for version in catalog.history(each.name).versions.values())
            for each in TRAFFIC
        )
        try:
            retention.apply(self._judge_from.get(schema.name, catalog.this_run), has_new_traffic)
        except InputError as error:
            self.on_fault(schema, error)
        self._questions += retention.questions
        self.views[schema.name] = create_view(self.files, history, schema)
        try:
            if history.in_force:
                check_constraints(self.files.connection, schema)
                if schema.name == "handoffs":
                    refuse_ties(self.files.connection, self.files.workspace.settings)
                    refuse_two_readings(self.files.connection, self.files.workspace.settings)
        except InputError as error:
            self.on_fault(schema, error)

    def run(self, schemas: Iterable[InputSchema]) -> None:
        """`schemas` are in loading order. The table `raw.draws` must exist. All questions are asked at once."""
        catalog, told, schemas = self.catalog, self.instructions, list(schemas)
        if told.undo is not None:
            take_back(catalog, told.undo, told.missing_rows)
            name, version = undone_version(catalog, told.undo)
            self._judge_from[name] = version.run
        what = told.forget_month or told.forget_file
        action = forgetting.start_forgetting(catalog, what) if what else None
        if action and told.forget_file:
            forgetting.drop_damaged(self.files, catalog, action)
        month = forgetting.ForgottenMonth(self.files, catalog, action) if action and told.forget_month else None

        # Both traffic logs are landed before either is judged, because together they date every conversation.
        traffic, holders = [each for each in schemas if each in TRAFFIC], []
        for group in (traffic, *([each] for each in schemas if each not in TRAFFIC)):
            for schema in group:
                self._land(schema)
                if action and told.forget_file and (run := forgetting.forget_file(catalog, schema, action)):
                    self._judge_from[schema.name] = run
                refuse_damage(self.files, catalog.history(schema.name))
            for schema in group:
                holders += month.erase(schema) if month and schema.role != "table" else []
                self._judge(schema)

        if holders:
            names = some_of(sorted(set(holders)))
            raise FailcostError(f"{what} is still in {names}. Remove those files, or that month's rows from them.")
        if month:
            month.erase_tables()
        if action:
            forgetting.refuse_forgetting_nothing(catalog, action)
        if self._questions:
            raise MissingRowsError(self._questions)
