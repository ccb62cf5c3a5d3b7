"""What a validation found, as alerts and as one finding for each code."""

from dataclasses import dataclass, field

import pandas as pd

from failcost.alerts.rules import Alert, Severity
from failcost.alerts.running import Json

_ALERT_TYPES = {"month": "datetime64[us]", "code": "str", "subject": "str", "severity": "str", "message": "str"}


@dataclass
class Findings:
    rows: list[tuple[object, str, str, str, str]] = field(default_factory=list)
    measured: dict[str, dict[str, str]] = field(default_factory=dict)  # by code: each column's values, passed or not
    suite_results: list[Json] = field(default_factory=list)

    def add(self, code: str, severity: Severity, alert: Alert) -> None:
        self.rows.append((alert.month, code, alert.subject, alert.severity or severity, alert.message))

    @property
    def alerts(self) -> pd.DataFrame:
        """A row that fails two expectations of one rule raises one alert."""
        frame = pd.DataFrame(self.rows, columns=list(_ALERT_TYPES)).astype(_ALERT_TYPES)
        return frame.drop_duplicates(["month", "code", "subject"], ignore_index=True)


def describe_values(values: pd.Series) -> str:
    known = values.dropna()
    if known.empty:
        return f"{len(values):,} rows, all NULL" if len(values) else "no row to judge"
    if pd.api.types.is_numeric_dtype(known) and not pd.api.types.is_bool_dtype(known):
        ends = dict.fromkeys(f"{end:,.6g}" for end in (known.min(), known.max()))
        return (
            f"{' to '.join(ends)}, in {len(known):,} of {len(values):,} rows" if len(values) > 1 else next(iter(ends))
        )
    return ", ".join(f"{name} ({rows:,})" for name, rows in known.value_counts().head(5).items())
