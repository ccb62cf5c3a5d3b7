import pandas as pd
import pytest

from failcost.notebook import estimate_judges, estimate_modes, estimate_segments


def test_frames_give_the_published_rates(demo):
    def sheets(name):
        return pd.concat(pd.read_csv(path) for path in (demo.root / "inputs" / name).iterdir())

    logged, flags = sheets("conversations"), sheets("flags")
    flags = flags[flags.surface.notna() | (flags[["expired_promo", "re_asks"]] >= 0.5).any(axis=1)]
    logged = logged.assign(month=logged.started_at.str[:7], flagged=logged.conversation_id.isin(flags.conversation_id))
    reads = pd.concat(sheets(arm).assign(arm=arm) for arm in ("audit", "coding")).merge(logged)
    traffic = logged.groupby(["month", "intent"], as_index=False).flagged.agg(conversations="size", flagged="sum")
    kinds = {"2026-06": "failures_only", "2026-10": "all_reads"}
    rates = estimate_modes(reads.assign(failed=reads.verdict == "fail"), traffic, coding_sheet=kinds)
    published = demo.query("select * replace (strftime(month, '%Y-%m') as month) from mode_rates")
    pd.testing.assert_frame_equal(rates.merge(published[["month", "mode"]]), published, check_dtype=False)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"failed": "fail"}, "reads.failed must be True or False"),
        ({"arm": "pool"}, "'audit' or 'coding'"),
        ({"flagged": True}, "more was read than traffic holds"),
        ({"modes": ["x", "y", "x, y"]}, "separate the modes of 'x, y' with ;"),
        ({"month": "2026-06"}, "month in both"),
        ({"conversation_id": "same"}, "on one sheet twice"),
    ],
)
def test_frames_that_cannot_be_right_are_refused(change, problem):
    reads = pd.DataFrame({"arm": ["audit"] * 3, "flagged": False, "failed": True, "modes": "x"})
    with pytest.raises(ValueError, match=problem):
        estimate_modes(reads.assign(**change), pd.DataFrame({"conversations": [100], "flagged": [2]}))


def test_modes_may_be_lists():
    modes, traffic = [[]] * 97 + [["x"], ("x", "y"), None], pd.DataFrame({"conversations": [100], "flagged": [0]})
    reads = pd.DataFrame({"arm": "audit", "flagged": False, "failed": False, "modes": modes})
    assert estimate_modes(reads, traffic).set_index("mode").occurrences.to_dict() == {"x": 2, "y": 1}


def judged_frames():
    """Every flagged conversation is read, so the flagged part is exact. Half of them are on voice."""
    rows = [("audit", False, "", "app", False)] * 88 + [("audit", False, "", "voice", None)] * 10
    rows += [("audit", False, "lost", "app", False)] * 2 + [("coding", True, "lost", "voice", True)] * 15
    rows += [("coding", True, "", "app", True)] * 5
    reads = pd.DataFrame(rows, columns=["arm", "flagged", "modes", "channel", "said"])
    traffic = pd.DataFrame({"channel": ["app", "voice"], "conversations": [905, 115], "flagged": [5, 15]})
    return reads.assign(failed=reads.modes != ""), traffic


def test_segments_on_frames():
    parts = estimate_segments(*judged_frames(), "channel", coding_sheet="all_reads").set_index("value")
    assert parts.occurrences.to_dict() == pytest.approx({"app": 20, "voice": 15})
    assert parts.conversations.to_dict() == {"app": 905, "voice": 115}


def test_judges_on_frames():
    (row,) = estimate_judges(*judged_frames(), {"lost": "said"}, coding_sheet="all_reads").itertuples()
    assert (row.judge, row.reads, row.recall, row.precision) == ("said", 110, pytest.approx(15 / 35), 0.75)
    assert (row.precision_low, row.precision_high) == pytest.approx((0.75, 0.75), abs=1e-5)
    assert row.false_positive_rate == pytest.approx(5 / 885)
    with pytest.raises(ValueError, match="no read has the mode"):
        estimate_judges(*judged_frames(), {"Lost": "said"})
