"""A small project, and a browser in which to look at its page."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from publishing_support import finish, first_line

from cardgate.capture.installed import find_browsers

LONG = "The spring print fair returns to the old mill, so book your bench before Friday"
HOSTILE = "</script><img src=x onerror=window.ran=1><!-- {style} & #?%"
PLAIN = """<meta name="card-size" content="600x400">
<body style="margin: 40px; background: #fdf0d5; font: bold 40px/50px 'Liberation Sans', Arial">
<h1 style="margin: 0; font: inherit; height: 100px; overflow: hidden">{{ title }}</h1>
{% if frame.site %}<footer style="margin-top: 150px">{{ frame.site }}</footer>{% endif %}"""

expect.set_options(timeout=30_000)


def make_project(root, contents):
    for name, content in {"cardgate.toml": "", "templates/plain.html": PLAIN, **contents}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return root


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browsers("", Path.cwd())[0])


@pytest.fixture
def page(browser):
    """Fails the test on any script error, or anything that the page's own policy had to block."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        yield page
    assert errors == []


def accessibility_faults(page):
    violations = Axe().run(page).response["violations"]
    return [(fault["id"], [node["target"] for node in fault["nodes"]]) for fault in violations]


# A shell's background job inherits an ignored SIGINT, and Python then leaves it ignored.
INTERRUPTIBLE = """import signal, cardgate.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
cardgate.cli.main()"""


@contextmanager
def previewing(root, port=0):
    command = [sys.executable, "-c", INTERRUPTIBLE, "preview", "--port", str(port)]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield first_line(process.stdout).split()[2]
            assert process.poll() is None
        finally:
            process.send_signal(signal.SIGINT)
            errors = finish(process)[1]
    assert process.returncode == 0, errors
    assert "Traceback" not in errors, errors
    assert not list(root.glob("out/.*"))
