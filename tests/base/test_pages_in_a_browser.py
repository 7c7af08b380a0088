"""The run's page and the convention's page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from mandatemarshal.setup import demo_convention
from tests.support.machine import builds, judges

CHROMIUM = shutil.which("chromium")
HOSTILE = "</td></table><img src=x onerror=alert(1)><script>alert(2)</script>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")


@pytest.fixture
def page(machine):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    env = machine.env | {"TMPDIR": "/tmp"}  # Chromium keeps a socket there, whose path must be short.
    with sync_playwright() as play, play.chromium.launch(executable_path=CHROMIUM, args=quiet, env=env) as browser:
        yield browser.new_page(viewport={"width": 400, "height": 800})


def assert_usable(page, path):
    """Self-contained, within a phone's width, light and dark, and reachable from the keyboard."""
    asked, backgrounds = [], set()
    page.on("request", lambda request: asked.append(request.url))
    page.goto(path.as_uri())
    assert asked == [path.as_uri()] and page.locator("script, img, link").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the content"
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).count() == 1


def test_a_finding_sits_under_its_line_and_an_agents_text_stays_text(machine, page):
    fix = judges("FIX", HOSTILE)
    fix["answer"]["findings"][0]["reference"] = "./src/app.py:2-3"
    machine.cast(implementer=[builds(f"echo '{HOSTILE}' >> src/app.py", summary=f"Mine: {HOSTILE}")], reviewer=[fix])
    machine.json("work", HOSTILE, "--own", "src/", "--check", "echo all good", "--max-fixes", 0, exit=3)
    machine.json("run", "report", ".", "--html", machine.root / "run.html")
    assert_usable(page, machine.root / "run.html")
    assert page.locator("tr.added td").all_inner_texts() == ["2", f"+{HOSTILE}"]
    assert HOSTILE in page.locator("tr.added + tr.remark").inner_text()
    assert f"Mine: {HOSTILE}" in page.locator("#reported ~ .reported").inner_text()

    output = page.locator("pre")
    assert not output.is_visible()
    page.locator("summary", has_text="echo all good").press("Enter")
    assert output.inner_text() == "all good\n"


def test_the_conventions_page_shows_its_dissent(machine, page):
    (machine.root / "evidence").mkdir()
    demo_convention.play(str(machine.root / "evidence"), print)
    page_file = machine.root / "convention.html"
    machine.json("synthesis", "report", "--html", page_file, cwd=machine.root / "evidence")
    assert_usable(page, page_file)
    assert "Moving a live queue" in page.locator("#dissent ~ figure").first.inner_text()


def test_a_run_whose_worktree_is_gone_still_has_a_report(machine):
    machine.write({"src/app.py": "value = 2\n"})
    machine.cast(reviewer=[judges("FIX")])
    run = machine.json("review", exit=3)["runId"]
    shutil.rmtree(machine.repo)
    machine.json("run", "report", run, "--html", machine.root / "run.html", cwd=machine.root)
    page = (machine.root / "run.html").read_text()
    assert "It can no longer be shown" in page and "The empty case is not handled." in page
