"""The Python assets: rates and recall, then the lists, trends and the plan."""

import dagster as dg

from failcost.estimates import lists, plan, rates, recall, trends
from failcost.orchestration.assets.build import STUDY_MARTS, BuildParam, Results
from failcost.publish.tables import TABLES


def table_spec(name: str, *deps: str) -> dg.AssetSpec:
    return dg.AssetSpec(name, deps=deps, description=TABLES[name].comment, kinds={"pandas", "scipy"})


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "audit_checks", deps=["traffic_counts", "reads"], description="Whether each audit could be random."
        ),
        table_spec("design_weights", "pool_counts", "reads"),
        table_spec("monthly_summary", "audit_checks", *STUDY_MARTS),
        table_spec("mode_projection", "audit_checks", "design_weights", *STUDY_MARTS),
        table_spec("mode_rates", "mode_projection"),
        table_spec("surface_recall", "audit_checks", "surface_counts"),
        table_spec("mode_recall", "surface_recall", "read_modes"),
    ],
    group_name="estimates",
)
def rates_and_recall(build: BuildParam) -> Results:
    build.options.say("Estimating rates and costs")
    estimates = build.estimates
    yield build.write("audit_checks", rates.audit_checks(estimates))
    yield build.write("design_weights", rates.design_weights(estimates))
    yield build.write("monthly_summary", rates.monthly_summary(estimates))
    yield build.write("mode_projection", rates.mode_projection(estimates))
    yield build.write("mode_rates", rates.mode_rates(estimates))
    surfaces = recall.surface_recall(estimates, build.warehouse.read("surface_counts"))
    yield build.write("surface_recall", surfaces)
    yield build.write("mode_recall", recall.mode_recall(estimates, surfaces))


@dg.multi_asset(
    specs=[
        *(
            table_spec(name, "mode_rates", "mode_months")
            for name in ("cost_ranking", "ordinal_list", "constraint_list")
        ),
        table_spec("quarter_ranking", "cost_ranking"),
        table_spec("mode_trends", "mode_rates", "surface_counts"),
        table_spec("fix_checks", "mode_rates", "surface_counts"),
        table_spec("reading_plan", "cost_ranking", "constraint_list"),
    ],
    group_name="decisions",
)
def decisions(build: BuildParam) -> Results:
    estimates, surface_counts = build.estimates, build.warehouse.read("surface_counts")
    yield build.write("cost_ranking", lists.cost_ranking(estimates, build.warehouse.read("mode_rates")))
    yield build.write("ordinal_list", lists.ordinal_list(estimates))
    yield build.write("constraint_list", lists.constraint_list(estimates))
    yield build.write("quarter_ranking", trends.quarter_ranking(estimates))
    yield build.write("mode_trends", trends.mode_trends(estimates, surface_counts))
    yield build.write("fix_checks", trends.fix_checks(estimates, surface_counts))
    yield build.write("reading_plan", plan.reading_plan(estimates))
