"""The queue's page, in headless Chromium."""

from tests.base.test_pages_in_a_browser import HOSTILE, assert_usable, page, pytestmark  # noqa: F401
from tests.support.machine import judges


def test_the_page_puts_what_waits_first_and_opens_each_diff(machine, night, page):  # noqa: F811
    night.add("a", does=f"echo '{HOSTILE}' > src/a.py")
    night.add("b", "--after", "a", review=judges("ESCALATE", HOSTILE), does="echo b > src/b.py")
    machine.json("queue", "add", HOSTILE, "--name", "c", "--after", "a", "--after", "b")
    night.queue("run", exit=3)
    night.queue("report", "--html", machine.root / "night.html")
    assert_usable(page, machine.root / "night.html")
    assert page.locator("h2").all_inner_texts() == ["Waiting for you", "Tasks", "Order", "Timeline"]
    assert page.locator(".task .badge").all_inner_texts() == ["held", "blocked", "done"]
    assert (page.locator(".order rect").count(), page.locator(".order path").count()) == (3, 3)
    assert page.locator(".track .implementer").count() == page.locator(".track .reviewer").count() == 2
    added = page.locator("#task-a tr.added")
    assert not added.is_visible()
    page.locator("#task-a > summary").press("Enter")
    assert HOSTILE in added.inner_text() and "+b" in page.locator("#task-b").text_content()
