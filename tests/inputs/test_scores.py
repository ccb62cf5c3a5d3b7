"""What is kept of a judge's word, and one cut-off for many judges."""

import pandas as pd
import pytest

from tests.inputs.intake import jsonl, offers

KEPT = "conversation_id, surface, flagged, score"
WIDE = pd.DataFrame({"conversation_id": ["a", "b"], "judge_tone": [0.25, None], "judge_facts": [0.75, 0.125]})
SCORED = [("a", "judge_facts", False, 0.75), ("a", "judge_tone", True, 0.25), ("b", "judge_facts", True, 0.125)]


def judged(rows):
    return [row for row in rows if row[2] is not None]


@pytest.mark.parametrize("pattern", ["*", "judge_*", "Judge *"])
@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl"])
def test_every_layout_keeps_scores_and_a_blank_is_not_judged(intake, pattern, is_long, kind):
    frame = WIDE.melt("conversation_id", var_name="surface", value_name="score") if is_long else WIDE
    save = {
        "csv": lambda: frame,
        "parquet": frame.to_parquet,
        "jsonl": lambda: frame.to_json(orient="records", lines=True),
    }
    rows = intake.read(f"flags.{kind}", save[kind](), KEPT, f'cutoffs."{pattern}" = {{ below = 0.5 }}')
    assert judged(rows) == SCORED


def test_a_name_wins_over_a_pattern_and_a_longer_pattern_over_a_shorter(intake):
    text = "conversation_id,judge_a,judge_b,other,judge_notes\nc,0.9,0.9,3,looks fine\n"
    cutoffs = 'cutoffs = { "*" = { above = 2 }, "judge_*" = { below = 0.5 }, judge_b = { above = 0.5 } }'
    rows = intake.read("flags.csv", text, "surface, flagged", cutoffs)
    assert rows == [("judge_a", False), ("judge_b", True), ("other", True)]


def test_labels_and_ticks_have_no_number_and_a_blank_box_is_no_false_row(intake):
    text = "conversation_id,tone,rude,slow\na,cold,x,0\nb,warm,,1\nc,,,\n"
    rows = intake.read("flags.csv", text, KEPT, 'cutoffs.tone = { equals = ["cold"] }')
    assert judged(rows) == [
        ("a", "rude", True, None),
        ("a", "slow", False, None),
        ("a", "tone", True, None),
        ("b", "slow", True, None),
        ("b", "tone", False, None),
    ]
    assert intake.read(
        "flags.csv", text.replace(",x,", ",,").replace("warm,,", "warm,x,"), "conversation_id, surface"
    ) == [
        ("a", "tone"),
        ("b", "rude"),
        ("b", "slow"),
    ]


def test_a_score_beside_the_judges_own_verdict_is_kept(intake):
    text = "conversation_id,surface,flagged,score\na,j,true,0.9\nb,j,false,0.2\nc,j,,\n"
    assert judged(intake.read("flags.csv", text, KEPT)) == [("a", "j", True, 0.9), ("b", "j", False, 0.2)]


@pytest.mark.parametrize(
    "text", ["conversation_id,j,thumbs_down\na,0.9,true\n", "conversation_id,surface,score\na,thumbs_down,true\n"]
)
def test_a_pattern_for_numbers_does_not_say_which_way_true_points(intake, text):
    intake.configure('[inputs.flags.cutoffs]\n"*" = { below = 0.5 }')
    error = intake.refusal("flags.csv", text)
    assert intake.answer(error, "True is a flag").load().rows("flags", "surface") == ["thumbs_down"]


def test_a_plain_list_among_judges_is_not_lost_to_a_star(intake):
    intake.configure('[inputs.flags.cutoffs]\n"*" = { below = 0.5 }')
    error = intake.refusal("flags.csv", "conversation_id,surface,score\na,j,0.9\nb,thumbs_down,\n")
    assert offers(error) == [["Every row is a flag: 1 of 1 flagged", "They were not judged: 0 of 1 flagged"]]
    assert intake.answer(error, "Every row").load().rows("flags", "surface") == ["thumbs_down"]


def test_many_judges_with_one_prefix_are_one_question(intake):
    frame = pd.DataFrame({"conversation_id": ["a", "b"]} | {f"judge_{n}": [0.1, 0.9] for n in range(50)})
    error = intake.refusal("flags.csv", frame)
    assert [len(each) for each in offers(error)] == [2]
    assert intake.answer(error, "Low").load().rows("flags", "conversation_id") == ["a"] * 50


def test_a_score_column_does_not_hide_the_ticks_beside_it(intake):
    intake.configure("[inputs.flags.cutoffs]\nscore = { below = 0.5 }")
    error = intake.refusal("flags.csv", "conversation_id,score,toxic\na,0.9,true\nb,0.1,false\nc,0.9,false\n")
    rows = intake.answer(error, "Each").load().rows("flags", "conversation_id, surface")
    assert rows == [("a", "toxic"), ("b", "score")]


def test_an_export_keeps_the_number_beside_a_label(intake):
    def annotation(session, name, label, score):
        return {
            "session_id": session,
            "name": name,
            "annotator_kind": "LLM",
            "result": {"label": label, "score": score},
        }

    records = [("a", "judge_tone", "rude", 0.25), ("b", "judge_tone", "kind", 1), ("a", "judge_x", "low", 0.125)]
    settings = 'format = "phoenix"\ncutoffs = { judge_tone = { equals = ["rude"] }, "judge_*" = { below = 0.5 } }'
    rows = intake.read(
        "flags.jsonl", jsonl(*(annotation(*each) for each in [*records, ("a", "cost", "", 0)])), KEPT, settings
    )
    assert rows == [("a", "judge_tone", True, 0.25), ("a", "judge_x", True, 0.125), ("b", "judge_tone", False, 1)]


def test_remarks_that_all_say_checked_are_asked_about(intake):
    error = intake.refusal("flags.csv", "conversation_id,rude,Remarks\na,true,checked\nb,false,checked\n")
    assert intake.answer(error, "no surface").load().rows("flags", "surface") == ["rude"]
