import pytest
from playwright.sync_api import expect

from tests.pages import accessibility_faults, chromium
from tests.review.serving import drawn_ids, serving
from tests.review.test_reading import stored

pytestmark = pytest.mark.services
READ = "read?arm=audit&month=2026-06"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def press(tab, *keys):
    for key in keys:
        tab.keyboard.type(key[1:]) if key.startswith(">") else tab.keyboard.press(key)
        tab.locator("body:not([aria-busy])").wait_for()


def test_a_draw_is_read_and_published_by_keyboard_alone(browser, serve, unread):
    tab, ids = browser.new_page(), drawn_ids(unread)
    tab.goto(serve().link)
    tab.keyboard.press("Enter")
    expect(tab.locator(".about h2")).to_have_text(ids[0])
    expect(tab.locator(".folded pre").first).to_be_hidden()
    press(tab, "t")
    expect(tab.locator(".folded pre").first).to_be_visible()
    press(tab, "Enter", "p", "1", "n", ">pf1 note", "Enter", "m", ">Too slow", "Enter", "Enter", "l", "2", "f", "u")
    expect(tab.locator(".about h2")).to_have_text(ids[3])
    press(tab, "b", "b")
    expect(tab.locator("textarea")).to_have_value("pf1 note")
    expect(tab.locator("[name=modes]:checked")).to_have_count(2)
    tab.locator("[name=modes]").nth(1).focus()
    press(tab, "Space", "Enter")
    labels = [(each["verdict"], each["modes"]) for each in stored(unread) if each["failcost event"]["kind"] == "label"]
    both = ["lost", "too_slow"]
    assert labels == [("pass", []), ("fail", both), ("fail", ["rude"]), ("fail", ["lost", "rude", "too_slow"])]

    tab.get_by_role("button", name="Publish").press("Enter")
    tab.wait_for_url("**/report", timeout=120_000)
    tab.locator("article", has_text="Loses the order").get_by_role("link", name=ids[1]).click()
    expect(tab.locator(".about h2")).to_have_text(ids[1])


def test_a_failed_save_is_shown_and_keeps_what_was_typed(browser, unread):
    tab = browser.new_page()
    with serving(unread, "first") as first:
        tab.goto(first.link + READ)
    press(tab, "1", "n", ">keep me", "Escape", "f")
    expect(tab.locator("#alert")).to_contain_text("Not saved")
    expect(tab.locator("textarea")).to_have_value("keep me")


def test_a_mode_given_under_browse_can_be_undone_after_a_reload(browser, serve):
    first, tab = serve(), browser.new_page()
    read, _ = first.label("pass")
    tab.goto(first.link + "browse")
    tab.locator("[name=conversation_ids]").check()
    tab.locator("[data-action=give-mode] [name=name]").fill("lost")
    press(tab, "Enter")
    expect(tab.locator("#status")).to_contain_text("Gave lost")
    tab.reload()
    press(tab, "u")
    expect(tab.locator("#status")).to_contain_text("Undid")
    assert first.listed(verdict="pass") == {read}


def test_a_second_tab_keeps_the_first_ones_note(browser, serve, unread):
    tabs, link = [browser.new_page(), browser.new_page()], serve().link
    for tab in tabs:
        tab.goto(link + READ)
    press(tabs[0], "n", ">one", "Enter", "p")
    press(tabs[1], "n", ">two", "Enter", "f")
    expect(tabs[1].locator("#alert")).to_contain_text("another tab")
    press(tabs[1], "f")
    assert stored(unread)[-1]["notes"] == "one\ntwo"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_every_page_fits_is_accessible_and_loads_nothing_else(browser, serve, width, scheme):
    first, second = serve("first"), serve("second")
    first.label("fail", "lost", notes="<img src=x> " + "W" * 200)
    second.label("pass")
    tab, events = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme), []
    tab.on("request", lambda request: request.url.startswith(first.link) or events.append(request.url))
    for event in ("console", "dialog", "pageerror"):
        tab.on(event, lambda happened: events.append(happened))
    for page in ("", READ, "name", "browse", "disputes", None):
        tab.goto(first.link + page) if page is not None else tab.get_by_text("Rule on them").click()
        tab.wait_for_load_state()
        assert events == [], page
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, page
        assert accessibility_faults(tab) == [], page
        events.clear()
