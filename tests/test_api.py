"""The Python API, and its warm sessions."""

import asyncio
import datetime
import decimal
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from sample_cards import TITLE, page, picture

from cardgate import api


@pytest.fixture
def session(tmp_path):
    with api.Session(tmp_path) as session:
        yield session


def color(report):
    return Image.open(io.BytesIO(report.cards[0].image_bytes)).getpixel((590, 390))


def test_without_out_nothing_is_written_and_the_result_has_the_image(session, tmp_path):
    report = session.render_html(page(TITLE, "body{background:#fee}"))
    assert (report.verdict, color(report), list(tmp_path.iterdir())) == ("pass", (255, 238, 238), [])
    assert json.loads(report.to_json())["cards"][0]["id"] == "card/1@600x400"


def test_threads_share_one_session_and_one_folder(session, tmp_path):
    def render(level):
        return session.render_html(
            page(TITLE, f"body{{background:rgb(255 255 {level})}}"), name=f"c{level}", out=tmp_path / "out"
        )

    with ThreadPoolExecutor(6) as threads:
        reports = list(threads.map(render, range(200, 212)))
    assert [(len(report.cards), color(report)[2]) for report in reports] == [(1, level) for level in range(200, 212)]
    assert api.check(project=tmp_path).summary.passed == 12


def test_a_session_follows_edits_to_templates_and_assets(session, write):
    write("templates/t.html", page("<h1>{{ title }}</h1>", "body{background:#fee}"))
    first = color(session.render_post("t", [{"title": "Hi"}]))
    write("templates/t.html", page("<h1>{{ title }}</h1>", "body{background:url(a.jpg)}"))
    colors = {first}
    for name in ("white", "yellow"):
        write("templates/a.jpg", picture(name))
        colors.add(color(session.render_post("t", [{"title": "Hi"}])))
    assert len(colors) == 3


def test_numbers_dates_and_none_are_taken_as_a_deck_would_take_them(session, write):
    write(
        "templates/t.html",
        page("<p>{{ n }} {{ price }} {{ day }} {{ items|join(' ') }} {{ note|default('-') }} {{ frame.year }}</p>"),
    )
    values = {
        "n": 0,
        "price": decimal.Decimal("1.10"),
        "day": datetime.date(2027, 1, 4),
        "items": (1, 2.5),
        "note": None,
    }
    typed = {"n": "0", "price": "1.10", "day": "2027-01-04", "items": ["1", "2.5"], "note": ""}
    given, expected = (
        session.render_post("t", [each], frame={"year": year}) for each, year in ((values, 2027), (typed, "2027"))
    )
    assert (given.verdict, given) == ("pass", expected)
    [finding] = session.render_post("t", [values | {"n": None}], frame={"year": 1}).cards[0].findings
    assert '"n" is empty' in finding.message


def test_the_async_form(tmp_path):
    async def main():
        async with api.AsyncSession(tmp_path) as session:
            return await asyncio.gather(
                session.render_html(page("")), session.render_post("quote", [{"quote": "Hello"}])
            )

    assert [report.verdict for report in asyncio.run(main())] == ["fail", "pass"]


def test_a_closed_session_says_so(session):
    session.close()
    with pytest.raises(api.CardgateError, match="closed"):
        session.render_html(page(TITLE))
