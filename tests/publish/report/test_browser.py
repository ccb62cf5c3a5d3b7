import pytest

from tests.pages import HOSTILE, accessibility_faults, chromium, copy_of, grown, hostile, page, up_to

pytestmark = pytest.mark.services

PAGES = {
    "demo": lambda tables: tables,
    "projected": lambda tables: up_to(tables, "2026-06"),
    "hostile": hostile,
    "large": lambda tables: grown(tables, 300, 50),
}
# Chart text that is too small to read, outside its chart, or on top of other text.
BAD_LABELS = """() => [...document.querySelectorAll('svg.chart')].flatMap(chart => {
    const frame = chart.getBoundingClientRect(), labels = [...chart.querySelectorAll('text')];
    const boxes = labels.map(label => label.getBoundingClientRect());
    const overlap = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1
        && a.top < b.bottom - 3 && b.top < a.bottom - 3;
    return labels.filter((label, n) => boxes[n].height < 10 || boxes[n].left < frame.left - 2
        || boxes[n].right > frame.right + 2 || boxes.some(other => overlap(boxes[n], other))
    ).map(label => label.textContent);
})"""
# Cells that lie off the screen, or hold more than they show.
CUT_CELLS = """() => [...document.querySelectorAll('tbody th, tbody td')].filter(cell =>
    cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1
).map(cell => cell.textContent).slice(0, 5)"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.mark.parametrize("width", [360, 980])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_its_screen_and_loads_nothing(browser, demo, tmp_path, name, width):
    file = tmp_path / "report.html"
    file.write_text(page(PAGES[name](copy_of(demo)), {"re_asks": HOSTILE}), encoding="utf-8")
    tab, events = browser.new_page(viewport={"width": width, "height": 800}), []
    tab.on("request", lambda request: events.append(request.url))
    for event in ("console", "dialog", "pageerror"):
        tab.on(event, lambda happened: events.append(happened))
    tab.goto(file.as_uri())
    assert events == [file.as_uri()]
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.locator("svg.chart").count() >= 4
    assert tab.evaluate(BAD_LABELS) == []
    assert tab.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    assert tab.evaluate(CUT_CELLS) == []
    if name != "large":  # which takes axe a minute
        assert accessibility_faults(tab) == []


def test_it_prints_whole_and_reads_without_colour(browser, demo):
    tab = browser.new_page(viewport={"width": 688, "height": 1000})  # A4 less its margins
    tab.goto((demo.root / "report.html").as_uri())
    tab.emulate_media(media="print")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 688
    assert tab.pdf(format="A4").startswith(b"%PDF")
    lines = tab.eval_on_selector_all(".legend .curve", "all => all.map(each => getComputedStyle(each).strokeDasharray)")
    assert len(set(lines)) == len(lines) > 2
