import pytest

from failcost.routing.tables import ROUTING_TABLES
from tests.support import cli, public_data


@pytest.fixture(scope="module")
def banking(new_space):
    """A workspace with routing inputs alone, and what its run printed."""
    space = new_space()
    for name in ("predictions", "intents", "examples"):
        space.write(f"routing_{name}.csv", (public_data("banking77") / f"{name}.csv").read_bytes())
    result = cli("run", space.root, "--strict")
    assert result.exit_code == 3, result.output
    return space, " ".join(result.output.split())


@pytest.mark.parametrize(
    ("price", "answered", "cost"), [(1, 99.0, 74), (2, 94.7, 137), (5, 84.9, 240), (20, 74.9, 394), (50, 71.3, 563)]
)
def test_banking77_gives_the_brute_force_table(banking, price, answered, cost):
    row = banking[0].row("routing_costs", scenario="uniform", system="minilm", policy="price", price=price)
    assert (round(100 * row.automated / row.messages, 1), round(row.cost_per_1000)) == (answered, cost)
    assert f"{price} {row.threshold} {answered:g}% {row.wrong} {cost}" in banking[1]


def test_banking77_accuracy_targets_and_their_break_even(banking):
    row = banking[0].row("routing_break_even", scenario="uniform", system="minilm")
    assert (row.wrong, row.handed_off, row.other_wrong, row.other_handed_off) == (129, 161, 51, 508)
    assert row.break_even_price_low < row.break_even_price == pytest.approx(347 / 78)
    assert (row.cheaper_below, row.cheaper_above) == ("minilm target_95", "minilm target_98")


def test_banking77_has_every_row_and_all_three_alerts(banking):
    space, _ = banking
    assert len(space.query("from routing_costs")) == 4 * 4 * 3 * 65
    assert space.query("from routing_mixups where system = 'minilm' and scenario = 'both'")["count"].sum() == 215
    pairs = space.query("from routing_similar_intents")
    assert (len(pairs), pairs["errors"].sum(), pairs["share_of_errors_covered"].iloc[-1]) == (2926, 215, 1)
    alerts = space.query("from alerts where month is null")
    assert alerts["code"].tolist() == ["routing_few_errors", "routing_few_messages", "routing_no_out_of_scope"]


def test_the_demo_fills_every_table_and_prints_its_decision(demo):
    assert all(len(demo.query(f"from {table.name}")) for table in ROUTING_TABLES)
    row = demo.row("routing_decision", selected=True)
    printed = " ".join(cli("run", demo.root).output.split())
    assert f"Deploy {row.system}: answer at a confidence of {row.threshold} or more" in printed
    assert f"saves ${row.monthly_saving:,.0f} a month (${row.monthly_saving_low:,.0f} to" in printed
