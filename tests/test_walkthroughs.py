"""The walk-throughs, as a reader would type them."""

import datetime
import os
import re
import subprocess
import sys
from pathlib import Path

import stand_ins
from PIL import Image

PAGE = (Path(__file__).parents[1] / "docs/start.md").read_text()
PROGRAMS = Path(os.environ.get("CARDGATE_VENV", sys.prefix), "bin")


def follow(title, folder, changes=()):
    """Saves each file and runs each command. Gives what they printed."""
    text, printed = PAGE.partition(f"\n## {title}\n")[2].partition("\n## ")[0], ""
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    for name, language, block in re.findall(r"(?:Save this as `(.*?)`:\n\n)?```(\w+)\n((?s:.*?))```", text):
        if name:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(block)
            continue
        script = block.split(maxsplit=5)[5] if language == "crontab" else block
        path = os.defpath if language == "crontab" else f"{PROGRAMS}:{os.environ['PATH']}"
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        printed += done.stdout
    return printed


def test_from_a_spreadsheet_to_a_scheduled_post(tmp_path):
    today = datetime.date.today()
    (tmp_path / ".env").write_text(f"MASTODON_TOKEN='{stand_ins.TOKEN}'")
    with stand_ins.running(stand_ins.Mastodon()) as server:
        changes = {
            "2027-01-04": str(today - datetime.timedelta(2)),
            "2027-01-08": str(today + datetime.timedelta(2)),
            "https://mastodon.example": server.url,
            "'...'": stand_ins.TOKEN,
            "/srv/cards/.venv/bin": str(PROGRAMS),
            "/srv/cards": str(tmp_path),
        }
        printed = follow("From a spreadsheet to a scheduled post", tmp_path, changes.items())
    assert [(post.caption, len(post.files)) for post in server.posts] == [("Two tips for repotting", 2)]
    assert "signed in as @cards" in printed
    assert "Posts still to come: 1" in printed


def test_your_own_template(tmp_path):
    printed = follow("Your own template", tmp_path)
    assert re.search(r"row 3, title.*Shorten it from \d+ to \d+.*was rejected.*title +\d+ characters", printed, re.S)
    assert printed.endswith("2 passed, 0 failed, 0 unverified\n")


def test_link_previews_for_a_static_site(tmp_path):
    follow("Link previews for a static site", tmp_path)
    pages = [page.read_text() for page in (tmp_path / "site").glob("*.html")]
    images = [re.search(r'"og:image" content="https://example.com/(.*?)"', page)[1] for page in pages]
    assert [Image.open(tmp_path / "site" / image).size for image in images] == [(1200, 630)] * 2
