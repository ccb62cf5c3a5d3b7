"""What teams really meet. Each situation gives the share of redraws in which the worst band held, under defaults."""

from dataclasses import replace

import numpy as np
import pandas as pd

from failcost.estimates import lists
from failcost.estimates.trends import Fixes, mode_trends
from tests.simulation import populations, scores
from tests.simulation.redraws import Redraw, draws, estimates_of, joined, marts

STEADY = populations.synthetic()
SIZE = len(STEADY.intent)


def _held(estimates, population=STEADY):
    """A month with no rates gives no figure, so it cannot be wrong. Returns that share too."""
    rated = estimates.has_rates
    if not rated.any():
        return {"held": 1.0, "withheld": 1.0}
    failures = scores.held(estimates.failure_rate[rated], population.failed.mean())
    worst = min(*scores.coverage(estimates, population).values(), failures)
    return {"held": 1 - (1 - worst) * rated.mean(), "withheld": 1 - rated.mean()}


def _seen_as(count, population=STEADY, drawn=("audit", "coding"), **frame):
    return _held(estimates_of(marts(population, draws(population, count, **frame), drawn=drawn, **frame)), population)


def flags_arrive_after_the_coding_draw(count):
    """The first flags were the ones that catch the dearest mode."""
    return _seen_as(count, pool=STEADY.flagged & (STEADY.has_mode[:, 0] | (np.arange(SIZE) % 4 == 0)))


def logs_arrive_late_and_only_the_audit_is_topped_up(count):
    early = np.arange(SIZE) < SIZE / 2
    population = STEADY.without("d", early)
    return _seen_as(count, population, pool=population.flagged & early)


def intents_are_removed_after_the_draw(count):
    before = populations.synthetic(uneven=True)
    return _seen_as(count, replace(before, intent=np.zeros(SIZE, int)), intent=before.intent)


def hand_picked_failures_lie_beside_a_drawn_coding_sheet(count):
    picked = np.flatnonzero(STEADY.flagged & STEADY.has_mode[:, 5])[:10]
    chosen = [replace(each, by_hand={"coding": np.setdiff1d(picked, each.coding)}) for each in draws(STEADY, count)]
    return _held(estimates_of(marts(STEADY, chosen)))


def two_reviewers_make_mistakes(count):
    """Each fails 2% of passes, misses 15% of failures and misnames 20%. The bands are held to the real cases."""
    random, modes = np.random.default_rng(5), len(STEADY.modes)

    def vote(rows):
        fails = random.random(len(rows)) < np.where(STEADY.failed[rows], 0.85, 0.02)
        strays = ~STEADY.failed[rows] | (random.random(len(rows)) < 0.2)
        mode = np.where(strays, random.integers(modes, size=len(rows)), STEADY.has_mode[rows].argmax(axis=1))
        return np.eye(modes)[mode] * fails[:, None]

    return _held(estimates_of(marts(STEADY, draws(STEADY, count), votes=lambda rows: (vote(rows) + vote(rows)) / 2)))


def overturned_list(count, overturned):
    random, passes = np.random.default_rng(5), np.flatnonzero(STEADY.flagged & ~STEADY.failed)
    chosen = draws(STEADY, count, coding=50 - overturned, failures_only=True)
    chosen = [Redraw(each.audit, np.r_[each.coding, random.choice(passes, overturned, False)]) for each in chosen]
    return estimates_of(marts(STEADY, chosen, drawn=()))


def five_of_a_list_of_failures_are_overturned(count):
    return _held(overturned_list(count, 5))


def the_audit_is_the_months_first_rows(count):
    chosen = [Redraw(np.arange(200) + number, each.coding) for number, each in enumerate(draws(STEADY, count))]
    return _held(estimates_of(marts(STEADY, chosen, drawn=())))


def coded_failures_are_also_put_on_the_audit(count):
    chosen = draws(STEADY, count)
    chosen = [Redraw(np.union1d(c.audit, c.coding[STEADY.failed[c.coding]][:10]), c.coding) for c in chosen]
    return _held(estimates_of(marts(STEADY, chosen, drawn=())))


def reviewers_skip_the_hard_rows(count):
    hard = np.random.default_rng(5).random(SIZE) < np.where(STEADY.failed, 0.4, 0.04)
    chosen = [replace(each, unread=each.audit[hard[each.audit]]) for each in draws(STEADY, count)]
    return _held(estimates_of(marts(STEADY, chosen)))


def the_coding_sheet_comes_from_one_surface_of_three(count):
    population = replace(STEADY, surfaces=3)
    chosen = draws(population, count, pool=population.flagged & (population.surface == 0))
    return _held(estimates_of(marts(population, chosen, drawn=())), population)


def _quarters(count, *months):
    """Each of `months` is a population. Returns `count` runs of them, far enough apart to share no window."""
    return joined(
        *(
            marts(each, draws(each, count, seed=place), first_month=place * count * 10, step=12, start=place)
            for place, each in enumerate(months)
        )
    )


def _each_run_its_own_modes(frames):
    """A mode has one history, so each year's run of months is estimated apart from the others."""
    years = {name: table.groupby(table["month"].dt.year) for name, table in frames.items() if "month" in table}
    cases = frames["read_modes"].merge(frames["reads"][["conversation_id", "month"]])
    years["read_modes"] = cases.groupby(cases["month"].dt.year)
    for year in years["traffic_counts"].groups:
        yield frames | {name: groups.get_group(year).copy() for name, groups in years.items() if year in groups.groups}


def a_priced_mode_is_first_coded_mid_quarter(count):
    unseen, held = STEADY.without("d", slice(None)), []
    for frames in _each_run_its_own_modes(_quarters(count, unseen, unseen, STEADY)):
        frames["mode_months"]["tracked_from"] = pd.NaT
        held.append(scores.held(lists.quarter(estimates_of(frames)).cost[-1:, 3], STEADY.truth().cost["d"]))
    return {"held": np.mean(held)}


def nine_days_of_logs(count):
    """The month's figure is for the nine days. Its pace, and a quarter that has it, are for a whole month."""
    rows = slice(SIZE * 9 // 30)
    part = populations.Population(
        *(x[rows] for x in (STEADY.intent, STEADY.flagged, STEADY.handed_off, STEADY.has_mode)), STEADY.modes, days=9
    )
    estimates = estimates_of(_quarters(count, STEADY, STEADY, part))
    bands = estimates.pace(estimates.cost), lists.quarter(estimates).cost
    return {"held": min(scores.held(band[2::3, :6], STEADY.truth().cost.to_numpy()).min() for band in bands)}


def the_price_is_the_mean_of_twenty_adjustments(count):
    frames, losses = (
        marts(STEADY, draws(STEADY, count)),
        np.random.default_rng(5).choice([8, 330], (count, 20), p=[0.9, 0.1]),
    )
    columns = ["per_occurrence", "losses", "loss_variance", "median_loss", "largest_loss"]
    summary = np.c_[losses.mean(1), np.full(count, 20), losses.var(1), np.median(losses, 1), losses.max(1)]
    frames["mode_months"].loc[frames["mode_months"]["mode"] == "a", columns] = summary
    estimates, cases = estimates_of(frames), STEADY.truth().occurrences["a"]
    bands = (estimates.cost, 40.2 * cases), (estimates.study.prices.per_occurrence, 40.2)
    return {"held": min(scores.held(band[:, 0], truth) for band, truth in bands)}


def fix_directions(count, after, mode=None):
    """Three months on each side. With no `mode`, the one that looked costliest in the month before is fixed."""
    signs = []
    for frames in _each_run_its_own_modes(_quarters(count, *[STEADY] * 3, *[after] * 3)):
        months = frames["mode_months"]
        months["fixed_on"] = months["month"].min() + pd.DateOffset(months=3)
        estimates = estimates_of(frames)
        fixed = (
            STEADY.modes.index(mode)
            if mode
            else np.argmax(estimates.occurrences.point[2, :6] / STEADY.has_mode.sum(axis=0))
        )
        signs.append(Fixes(estimates).sign[fixed])
    return np.array(signs)


def a_fix_does_nothing_and_a_cut_off_tightens(count):
    tighter = replace(STEADY, flagged=STEADY.flagged & (np.arange(SIZE) % 3 == 0))
    return {"false change": (fix_directions(count, tighter, "a") != 0).mean()}


def a_fix_does_nothing_and_the_mode_was_chosen_for_being_top(count):
    """The hardest case: the modes truly cost the same, so the top one is the one that was most overstated."""
    return {"false change": (fix_directions(count, STEADY) != 0).mean()}


def a_mode_is_split_in_two(count):
    half, whole = np.arange(SIZE) % 2 == 0, STEADY.has_mode[:, 0]
    names, none = [*STEADY.modes, "a1", "a2"], np.zeros((SIZE, 2), bool)
    before = replace(STEADY, modes=names, has_mode=np.c_[STEADY.has_mode, none])
    after = replace(before, has_mode=np.c_[none[:, 0], STEADY.has_mode[:, 1:], whole & half, whole & ~half])
    false = []
    for frames in _each_run_its_own_modes(_quarters(count, before, after)):
        months = frames["mode_months"]
        months["parent"], months["tracked_from"] = months["mode"].map({"a1": "a", "a2": "a"}), pd.NaT
        estimates = estimates_of(frames)
        false.append((mode_trends(estimates).direction != "unclear").any() or estimates.ranked[1, 0])
    return {"false change": np.mean(false)}


# These estimate each redraw's months apart, so they take far longer.
ONE_AT_A_TIME = (
    a_priced_mode_is_first_coded_mid_quarter,
    a_fix_does_nothing_and_a_cut_off_tightens,
    a_fix_does_nothing_and_the_mode_was_chosen_for_being_top,
    a_mode_is_split_in_two,
)
SITUATIONS = (
    flags_arrive_after_the_coding_draw,
    logs_arrive_late_and_only_the_audit_is_topped_up,
    intents_are_removed_after_the_draw,
    hand_picked_failures_lie_beside_a_drawn_coding_sheet,
    two_reviewers_make_mistakes,
    five_of_a_list_of_failures_are_overturned,
    the_audit_is_the_months_first_rows,
    coded_failures_are_also_put_on_the_audit,
    reviewers_skip_the_hard_rows,
    the_coding_sheet_comes_from_one_surface_of_three,
    nine_days_of_logs,
    the_price_is_the_mean_of_twenty_adjustments,
    *ONE_AT_A_TIME,
)
