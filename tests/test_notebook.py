import pandas as pd
import pytest

from failcost.notebook import estimate_modes


def test_frames_give_the_published_rates(demo):
    def sheets(name):
        return pd.concat(pd.read_csv(path) for path in (demo.root / "inputs" / name).iterdir())

    logged = sheets("conversations")
    logged = logged.assign(
        month=logged.started_at.str[:7], flagged=logged.conversation_id.isin(sheets("flags").conversation_id)
    )
    reads = pd.concat(sheets(arm).assign(arm=arm) for arm in ("audit", "coding")).merge(logged)
    traffic = logged.groupby(["month", "intent"], as_index=False).flagged.agg(conversations="size", flagged="sum")
    rates = estimate_modes(reads.assign(failed=reads.verdict == "fail"), traffic)
    published = demo.query("select * replace (strftime(month, '%Y-%m') as month) from mode_rates")
    pd.testing.assert_frame_equal(rates.merge(published[["month", "mode"]]), published, check_dtype=False)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"failed": "fail"}, "reads.failed must be True or False"),
        ({"arm": "pool"}, "'audit' or 'coding'"),
        ({"flagged": True}, "more was read than traffic holds"),
        ({"month": "2026-06"}, "month in both"),
        ({"conversation_id": "same"}, "on one sheet twice"),
    ],
)
def test_frames_that_cannot_be_right_are_refused(change, problem):
    reads = pd.DataFrame({"arm": ["audit"] * 3, "flagged": False, "failed": True, "modes": "x"})
    with pytest.raises(ValueError, match=problem):
        estimate_modes(reads.assign(**change), pd.DataFrame({"conversations": [100], "flagged": [2]}))
