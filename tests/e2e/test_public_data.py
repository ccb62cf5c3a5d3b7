"""A month built from each public data set, through the command, beside its known truth."""

import numpy as np
import pandas as pd
import pytest

from tests.simulation import populations, scores
from tests.simulation.redraws import draws, estimates_of, marts
from tests.support import cli, public_data


def write_month(space, population, chosen):
    ids = np.char.add("c", np.arange(len(population.intent)).astype(str))
    started_at = pd.Timestamp("2026-06-01") + pd.to_timedelta(np.arange(len(ids)) * 43.2, "s")
    space.write(
        "conversations.csv",
        pd.DataFrame({"conversation_id": ids, "started_at": started_at, "intent": population.intent}),
    )
    space.write("flags.csv", pd.DataFrame({"conversation_id": ids[population.flagged], "surface": "judge"}))
    space.write("modes.csv", pd.DataFrame({"mode": population.modes}))
    for arm, rows in zip(("audit", "coding"), (chosen.audit, chosen.coding), strict=True):
        modes = [";".join(np.array(population.modes)[has]) for has in population.has_mode[rows]]
        verdicts = np.where(population.failed[rows], "fail", "pass")
        space.write(f"{arm}.csv", pd.DataFrame({"conversation_id": ids[rows], "verdict": verdicts, "modes": modes}))


@pytest.mark.parametrize("name", ["frank", "mqm_ted"])
def test_the_pipeline_gives_what_the_simulation_gives(space, name):
    population = populations.public(public_data(name))
    chosen = draws(population, 1)
    write_month(space, population, chosen[0])
    assert cli("run", space.root).exit_code == 0

    rates = space.query("from mode_rates").set_index("mode").join(population.truth().occurrences.rename("truth"))
    print(rates[["truth", "occurrences", "occurrences_low", "occurrences_high", "basis"]].round().to_string())
    assert rates.truth.between(rates.occurrences_low, rates.occurrences_high).mean() >= 0.85
    estimates = estimates_of(marts(population, chosen, drawn=()))
    simulated = scores.of_modes(estimates, estimates.occurrences, rates.index)[0]
    published = rates[["occurrences", "occurrences_low", "occurrences_high"]].to_numpy().T
    np.testing.assert_allclose(published, [simulated.point, simulated.low, simulated.high])
