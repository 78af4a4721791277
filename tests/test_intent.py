"""What a field that no template prints is taken to mean."""

import pytest

from cardgate.config import Project
from cardgate.intent import load_posts
from cardgate.render import Renderer


@pytest.fixture
def read(tmp_path, write):
    def read(deck, template="Hello"):
        write("templates/t.html", template)
        project = Project.find(tmp_path)
        [post] = load_posts(project, [write("cards/a.yaml", f"template: t\n{deck}")], Renderer(project))
        return post

    return read


@pytest.mark.parametrize(
    ("field", "cure"),
    [
        ("publishDate: 2027-02-01", "Rename it to `date`"),
        ("when: '46391'", "Rename it to `date`"),
        ("plan: {day: 1 Feb}", "Rename it to `date`"),
        ("date: 2027-02-01", "Move it out of `slides`"),
    ],
)
def test_a_misnamed_date_fails_an_undated_post(read, field, cure):
    slides = f"slides:\n- title: One\n- {field}"
    assert cure in read(slides).message
    if not field.startswith("date"):
        assert read(f"date: 2027-01-04\n{slides}").slides


def test_a_printed_date_and_a_postcode_are_ordinary_fields(read):
    post = read("when: 2027-02-01\nzip: 46391\nstatus: Sold out\ntime: 9pm", "{{ when }} {{ status }} {{ time }}")
    assert (post.date, post.time, post.draft) == (None, None, "")


def test_a_status_that_is_only_tested_must_still_say_yes(read):
    assert 'says "draft"' in read("status: draft", "{% if status %}Hello{% endif %}").draft


@pytest.mark.parametrize(
    ("deck", "words"),
    [
        ("date: 2027-01-04\ntime: evening", "not a time of day"),
        ("date: 2027-01-04 09:00\ntime: 21:00", "Keep one"),
        ("time: 21:00", "has no date"),
        ("date: 2027-01-04\npublish_time: 21:00", "Rename it to `time`"),
    ],
)
def test_an_unclear_time_fails_its_post(read, deck, words):
    assert words in read(f"title: Hello\n{deck}").message


def test_a_post_can_excuse_one_field_and_the_finding_says_how(cardgate, write):
    write(
        "cards/a.csv",
        "post,template,size,title,text,allow.title\na,carousel,600x400,undefined,,\nb,carousel,600x400,undefined,,leftovers\n"
        "c,carousel,600x400,undefined,#N/A,leftovers\nd,carousel,600x400,undefined,,leftover\n",
    )
    plain, excused, other, misspelt = cardgate("render", "--format", "json").cards.values()
    assert "write leftovers in a column `allow.title`" in plain["findings"][0]["message"]
    assert (excused["verdict"], excused["allowances"]) == (
        "pass",
        [{"check": "leftovers", "selector": "title", "declared": "post"}],
    )
    assert [each["field"] for each in other["findings"] if each["priority"] != "P3"] == ["text"]
    assert 'Did you mean "leftovers"' in misspelt["findings"][0]["message"]
