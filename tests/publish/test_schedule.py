"""When a post's moment comes, through offsets and daylight saving."""

import datetime

import pytest

from cardgate import decks
from cardgate.config import Project
from cardgate.publish.schedule import Calendar


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2027-01-04", "2027-01-03 23:00"),
        ("2027-01-04 21:00", "2027-01-04 20:00"),
        ("2027-07-04 21:00", "2027-07-04 19:00"),
        ("4 July 2027, 9pm", "2027-07-04 19:00"),
        ("4 juillet 2027 21h30", "2027-07-04 19:30"),
        ("2027-01-04T21:00:00Z", "2027-01-04 21:00"),
        ("2027-01-04 21:00 -05:00", "2027-01-05 02:00"),
        ("2027-01-04 00:30+0530", "2027-01-03 19:00"),
        ("2027-03-28 02:30", "2027-03-28 01:30"),  # the clocks skip it
        ("2027-10-31 02:30", "2027-10-31 00:30"),  # and repeat it
    ],
)
def test_a_post_is_due_from_its_moment(tmp_path, write, typed, utc):
    write("cardgate.toml", 'timezone = "Europe/Berlin"')
    project = Project.find(tmp_path)
    [post] = decks.load([write("cards/a.yaml", f"template: plain\ntitle: Hello\ndate: {typed}")], project)
    due = datetime.datetime.fromisoformat(f"{utc}Z")
    timings = [Calendar(project, due + datetime.timedelta(seconds=ahead)).timing(post) for ahead in (-1, 0, 3600)]
    assert timings == ["future", "due", "due"]
