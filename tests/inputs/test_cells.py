from datetime import date, datetime

import pytest

from failcost.inputs.declaration import Column
from failcost.inputs.functions import register_functions
from failcost.inputs.kinds import KINDS, Conventions, in_range
from failcost.orchestration.model_views import create_model_view
from failcost.workspace.warehouse import connect
from tests.inputs.intake import offers


def connected():
    connection = connect()
    register_functions(connection)
    return connection


def values(kind, cells, **conventions):
    column = Column("value", kind, "")
    parsed = f"select cell, {KINDS[kind].parse('cell', column, Conventions(**conventions))} as value"
    query = f"select cell, if({in_range(column)}, value, null) from ({parsed} from unnest(?) as cells(cell))"
    return dict(connected().execute(query, [list(cells)]).fetchall())


def test_every_spelling_of_one_instant():
    absolute = [
        "2026-06-13T12:30:00Z", "2026-06-13T14:30:00+02:00", "2026-06-13 14:30:00.000+02", "2026-06-13T18:00+0530",
        "2026-06-13 08:30:00 -0400", "2026-06-13 12:30:00 UTC", "2026-06-13t12:30:00z", '"2026-06-13T12:30:00.000Z"',
        "2026-06-13 5:30 AM PDT", "Sat, 13 Jun 2026 12:30:00 GMT", "20260613T123000Z", "2026-06-13 14:30 GMT+2",
        "June 13, 2026 2:30 PM (GMT+2)", "2026-06-13 18:00 (UTC+5:30)", "2026-06-13 09:00 GMT-3:30",
        "Sat Jun 13 2026 14:30:00 GMT+0200 (Central European Summer Time)",
        "1781353800", "1781353800000", "1781353800000000", "1781353800000000000", "1781353800.0", " 1781353800 ",
    ]  # fmt: skip
    local = [
        "2026-06-13 14:30:00", "2026-06-13T14:30:00.000", "2026-06-13 2:30:00 PM", "2026/06/13 14:30",
        "13.06.2026 14:30", "13.6.26, 14:30", "June 13, 2026 at 2:30\u202fpm", "13-Jun-2026 14:30",
        "13th June 2026 14:30",
        "13/06/2026 14:30", "13/6/26 14:30:00,000", "46186.6041666667",
    ]  # fmt: skip
    found = values("time", absolute + local, time_zone="Europe/Berlin", date_order="day_first")
    assert found == dict.fromkeys(absolute + local, datetime(2026, 6, 13, 12, 30))


def test_twelve_o_clock_and_whole_days():
    found = values("time", ["2026-06-01 12:05 AM", "2026-06-01 12:05 PM", "2026-06-01"])
    assert [time.isoformat()[8:16] for time in found.values()] == ["01T00:05", "01T12:05", "01T00:00"]
    days = [
        "2026-06-01",
        "2026-06",
        "June 2026",
        "2026-06-01T00:30:00+02:00",
        "6/1/2026",
        "46174",
        "20260601",
        "1 Jun 26",
    ]
    assert values("date", days, date_order="month_first") == dict.fromkeys(days, date(2026, 6, 1))


def test_what_is_no_time():
    cells = [
        "03/04/2026",
        "26-03-04",
        "2026-02-30",
        "0",
        "1.78E+12",
        "2026-06-01 10:00:00 CST",
        "infinity",
        "2026-06",
        "2026-06-01 25:00",
    ]
    assert values("time", cells) == dict.fromkeys(cells)


@pytest.mark.parametrize(
    ("kind", "conventions", "expected"),
    [
        ("amount", {}, {"$40": 40, "40 USD": 40, "6,50": 6.5, "1,234.50": 1234.5, "1.234,50": 1234.5, "1 234": 1234}),
        ("amount", {}, {"0.125": 0.125, "1,234,567": 1234567, "$1,234": 1234, "1e3": 1000, "1'234.5": 1234.5}),
        ("amount", {}, dict.fromkeys(["1,234", "1.234", "-4", "(4)", "€40", "5%", "40k", "inf", "1,2,3", "4-9"])),
        ("amount", {"decimal": ",", "currency": "EUR"}, {"1.234 €": 1234, "1,234": 1.234, "$4": None}),
        ("amount", {"decimal": "."}, {"1.234": 1.234, "1,234": 1234}),
        (
            "fraction",
            {},
            {"5%": 0.05, "0,5 %": 0.005, "0.05": 0.05, "0,125": 0.125, "1,000": 1, "5": None, "nan": None},
        ),
        ("number", {}, {"-1.234": -1.234, "\u22122,5": -2.5, "80%": 0.8, "x": None}),
        ("boolean", {}, {"TRUE": True, "Yes.": True, "x": True, "0": False, "no": False, "maybe": None}),
        ("id", {}, {"007": "007", "'-abc": "-abc", "'abc": "'abc", "12.0": "12", '"a-1"': "a-1", "12e45": "12e45"}),
        ("id", {}, {"A b": "A b", "#12": "#12", "1.10": "1.10", "null": None, "#REF!": None, "1,2E+18": None}),
        (
            "id",
            {},
            dict.fromkeys(['["hello"]', "{'a': 1}", "hello\nthere", "where is my parcel it is late", "a" * 201]),
        ),
        ("id", {}, {"{0A1B-2C}": "{0A1B-2C}", "Web chat 12": "Web chat 12"}),
        ("boolean", {}, {"checked": True, "__YES__": True, "__NO__": False, "[x]": True}),
        ("names", {}, {"Wrong (price, date), rude": ["rude", "wrong_price_date"], "a [b; c]|d": ["a_b_c", "d"]}),
        ("names", {}, {"['a b', 'c']": ["a_b", "c"], '["caf\\u00e9"]': ["café"], "[]": [], "[a] b, c": ["a_b", "c"]}),
        ("verdict", {}, {"['pass']": "pass", '["Fail"]': "fail", "[]": "unread", "['pass', 'fail']": None}),
        ("category", {}, {"Order Status": "order_status", " order-status": "order_status", "C++": "c++", "N/A": None}),
        (
            "name",
            {},
            {"Asks Again": "asks_again", "none": "none", "Re\u0301ponse": "réponse", "?": None, "\uff21\uff42": "ab"},
        ),
    ],
)
def test_values(kind, conventions, expected):
    assert values(kind, expected, **conventions) == expected


def test_other_cells_settle_an_ambiguous_one(new_intake):
    def started(*days):
        return "conversation_id,started_at\n" + "".join(f"c{i},{day}\n" for i, day in enumerate(days))

    def months(*days):
        return new_intake().read("conversations.csv", started(*days), "month(started_at)")

    assert (months("03/04/2026", "13/04/2026"), months("03/04/2026", "03/13/2026")) == ([4, 4], [3, 3])
    assert "day or its month first" in str(new_intake().refusal("conversations.csv", started("13/4/26", "4/13/26")))
    intake = new_intake()
    error = intake.refusal("conversations.csv", started("03/04/2026"))
    assert (error.setting, offers(error)) == (None, [["Day first: 3 April 2026", "Month first: 4 March 2026"]])
    assert intake.answer(error, "April").load().rows("conversations", "month(started_at)") == [4]

    prices = "mode;per_occurrence;per_handoff\na;1.234;{}\n"
    assert new_intake().read("costs.csv", prices.format("6,50"), "per_occurrence") == [1234]
    assert new_intake().read("costs.csv", prices.format("6.50"), "per_occurrence") == [1.234]
    assert new_intake().read("costs.json", '[{"mode": "a", "per_occurrence": 1.234}]', "per_occurrence") == [1.234]
    error = new_intake().refusal("costs.csv", prices.format("6"))
    assert offers(error) == [["'.' is the decimal mark: 1.234", "',' is the decimal mark: 1234"]]
    intake = new_intake()
    error = intake.refusal("costs.csv", "mode,per_occurrence\na,€40\n")
    assert (error.setting, intake.follow(error).rows("costs", "per_occurrence")) == (
        '# Above any section:\ncurrency = "EUR"',
        [40],
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("modes", "mode,max_rate\na,5\n", "or a percentage, such as 5%"),
        ("modes", "mode,max rate (%)\na,0.5\n", "could be a fraction or a percentage"),
        ("costs", "mode,per_ocurrence,per_handoff\na,4,\n", "this looks like per_occurrence"),
        ("costs", "mode,cost\na,4\n", "per_occurrence or per_handoff: the column is missing"),
        ("costs", "", "it is empty"),
    ],
)
def test_a_price_or_limit_is_never_guessed(intake, name, content, message):
    assert message in str(intake.refusal(f"{name}.csv", content))


@pytest.mark.parametrize("kind", ["fraction", "number", "amount"])
def test_nan_is_no_value(kind):
    parsed = KINDS[kind].parse("cell", Column("value", kind, ""), Conventions())
    assert (
        connected().execute(f"select {parsed} from unnest(['NaN', 'nan']) as cells(cell)").fetchall() == [(None,)] * 2
    )


def test_a_level_is_the_same_when_pandas_saves_it_as_a_float(intake):
    intake.write("modes.csv", "mode,level\nslow,3.0\nrude,high\nlost,\n")
    connection = intake.load().last["connection"]
    levels = connection.execute(f"select level from {create_model_view(connection, 'stg_modes')} order by all")
    assert levels.fetchall() == [("3",), ("high",), (None,)]


def test_a_word_for_nothing_signs_no_limit_and_sources_no_price(intake):
    intake.write("modes.csv", "mode,signed_by\na,Nan Li\nb,N/A\nc,-\nd,TBD\n")
    assert intake.read("costs.csv", "mode,per_occurrence,source\na,1,Finance\nb,1,none\n", "source") == [
        "Finance",
        None,
    ]
    assert intake.rows("modes", "signed_by") == ["Nan Li", None, None, None]
