import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from case_hf.demo import render

MARKUP = "<b id=typed>The cook</b> sliced a [pear] & more"
QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
    --disable-sync""".split()


def test_text_stays_text(expand):
    assert "<b id" not in render(expand, MARKUP)
    assert "&lt;" in render(expand, MARKUP)


@pytest.fixture
def server():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", "case_hf", "demo", "--port", str(port)]) as process:
        try:
            for _ in range(1200):
                assert process.poll() is None
                if listening := [
                    c.laddr for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"
                ]:
                    break
                time.sleep(0.1)
            yield listening
        finally:
            process.kill()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(server, tmp_path):
    ((host, port),) = server
    assert host == "127.0.0.1"
    outside = []

    def keep_local(route):
        if urlsplit(route.request.url).hostname == host:
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.route("**/*", keep_local)
        page.goto(f"http://{host}:{port}")
        expect(page.locator("#first")).to_contain_text("She sliced a pear into the salad.", timeout=60_000)
        expect(page.locator("#second")).to_contain_text("Microsoft")
        expect(page.locator("#first meter")).to_have_count(10)
        assert page.locator("#first mark").count()
        page.screenshot(path=tmp_path / "demo.png")

        page.get_by_label("Sentence", exact=True).fill(MARKUP)
        page.get_by_label("Another sentence").fill("No brackets here")
        page.get_by_role("button", name="Expand", exact=True).click()
        expect(page.locator("#first")).to_contain_text("<b id=typed>The cook</b>", timeout=30_000)
        expect(page.locator("#second")).to_contain_text("No seed is marked")
        assert not page.locator("#typed").count()
    assert outside == []
