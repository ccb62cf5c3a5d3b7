"""The worksheets that draws have written since the last run. While they are all that is new, a draw needs no run."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from failcost.orchestration.freshness import files_state, has_remote_sources, input_files, outputs_state
from failcost.sampling.drawing import Drawn
from failcost.workspace.bundled import code_digest
from failcost.workspace.folder import Workspace, write_atomically


def _path(workspace: Workspace) -> Path:
    return workspace.build / "blank_sheets.json"


def _other_inputs(workspace: Workspace, sheets: Iterable[Path] = ()) -> str:
    return code_digest() + files_state(list(set(input_files(workspace)) - set(sheets)))


class BlankSheets(BaseModel):
    other_inputs: str
    outputs: str = ""
    sheets: dict[Path, str] = {}  # each one's state when it was written
    ids: dict[str, list[str]] = {}  # by arm, once for each sheet that lists it

    @classmethod
    def before_a_run(cls, workspace: Workspace) -> "BlankSheets":
        return cls(other_inputs=_other_inputs(workspace))

    @classmethod
    def if_all_that_is_new(cls, workspace: Workspace) -> "BlankSheets | None":
        try:
            noted = cls.model_validate_json(_path(workspace).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        now = _other_inputs(workspace, noted.sheets), outputs_state(workspace)
        is_same = now == (noted.other_inputs, noted.outputs) and workspace.build_published.exists()
        are_blank = all(files_state([path]) == state for path, state in noted.sheets.items())
        return noted if is_same and are_blank and not has_remote_sources(workspace) else None

    def save_with(self, workspace: Workspace, arms: Iterable[Drawn]) -> None:
        for drawn in arms:
            self.sheets |= {path: files_state([path]) for path in (drawn.worksheet, drawn.second_worksheet) if path}
            self.ids.setdefault(drawn.draw.arm, []).extend(drawn.listed_ids)
        self.outputs = outputs_state(workspace)
        write_atomically(_path(workspace), self.model_dump_json())
