"""The built site, in a real browser."""

import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow
PAGES = sorted(
    p.relative_to(ROOT / "docs").with_suffix(".html").as_posix() for p in ROOT.glob("docs/**/*.md")
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A browser, and the address at which the site is served to it."""
    pytest.importorskip("mkdocs", reason="the extra 'docs' is not installed")
    api = pytest.importorskip("playwright.sync_api", reason="the extra 'dev' is not installed")
    chromium = shutil.which("chromium") or pytest.skip("there is no chromium on the PATH")
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "-q", "-d", folder], cwd=ROOT, check=True
    )
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, api.sync_playwright() as driver:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            driver.chromium.launch(executable_path=chromium),
            f"http://127.0.0.1:{server.server_port}/",
        )
        server.shutdown()


@pytest.mark.parametrize(("width", "scheme"), [(1366, "light"), (375, "dark")])
def test_every_page_reads_well_and_stays_offline(site, width, scheme):
    browser, address = site
    page = browser.new_page(viewport={"width": width, "height": 768}, color_scheme=scheme)
    problems = []

    def stay_local(route):
        if route.request.url.startswith(address):
            return route.continue_()
        problems.append(route.request.url)
        return route.abort()

    page.route("**/*", stay_local)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    for name in PAGES:
        page.goto(address + name)
        page.evaluate("document.fonts.ready")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        prose = " ".join(page.locator("article :is(p, li, h1, h2, h3)").all_inner_texts())
        assert "$" not in prose and "{{" not in prose and not page.locator("merror").count(), name
        assert (
            page.locator("article img:visible").count() * 2 == page.locator("article img").count()
        )
        assert page.evaluate("[...document.images].every((i) => i.alt && i.naturalWidth)"), name
        if name.startswith("lesson/"):
            assert page.locator("math").first.bounding_box()["width"] > 0, name
            assert page.evaluate("[...document.fonts].some((f) => f.status == 'loaded')"), name
    assert problems == []


@pytest.mark.parametrize("name", ["lesson/pla.html", "lesson/proof.html"])
def test_the_figure_answers_the_mouse_and_the_keyboard(site, name):
    browser, address = site
    page = browser.new_page()
    page.goto(address + name)
    caption, figure = page.locator(".caption"), page.locator(".stepper")
    figure.get_by_label("Data set").select_option("Six points")
    figure.get_by_role("button", name="Step").click()
    assert caption.inner_text() == "Update 1 corrects row 0: w = (1, 2, 4), 1 error."
    line = page.locator(".now").get_attribute("points")
    page.keyboard.press("ArrowRight")
    assert "w = (2, -1, 3), 0 errors" in caption.inner_text()
    assert (
        page.locator(".now").get_attribute("points") != line and page.locator(".ring").count() == 1
    )
    figure.get_by_role("slider").press("Home")
    assert caption.inner_text().startswith("The start")
    figure.get_by_role("button", name="Play").press("Enter")
    caption.filter(has_text="Update 2").wait_for()
    figure.get_by_label("Data set").select_option("Inseparable, with pocket")
    figure.get_by_role("slider").press("End")
    assert "The pocket has" in caption.inner_text()
