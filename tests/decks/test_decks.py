"""Folders, YAML, JSON and ready pages."""

import datetime
import json
import os
import subprocess
import sys

import pytest
import yaml

from cardgate.config import Config, Project
from cardgate.decks import load, yaml_deck
from cardgate.model.cards import BadPost, Post, Step
from cardgate.model.errors import UsageError

SLIDE = "slides: [{title: Hi}]\n"


@pytest.fixture
def read(tmp_path):
    def read(files, **config):
        for name, content in files.items():
            path = tmp_path / "cards" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load([tmp_path / "cards"], Project(tmp_path, Config(**config)))

    return read


def outcomes(posts):
    return [(post.id, type(post)) for post in posts]


def test_a_whole_yaml_post(read, tmp_path):
    deck = """
Template: carousel
size: [1080 x 1350, og]
date: 2027-01-04
caption: Three things
baseline: yes
theme: cream
frame: {state: NEW, badge: POST}
slides:
  - {title: One, alt: First, frame: {badge: OWN}, reference: one.png}
  - title: Two
    steps:
      - click: Next
      - type: {target: Name, text: Ada}
"""
    [post] = read({"launch.yaml": deck}, frame={"footer": "555", "state": "OLD"})
    assert (post.id, post.source, post.root) == ("launch", "cards/launch.yaml", tmp_path)
    assert (post.template, post.sizes, post.caption) == ("carousel", ("1080 x 1350", "og"), "Three things")
    assert (post.date, post.baseline) == (datetime.date(2027, 1, 4), True)
    one, two = post.slides
    assert (one.fields, one.alt, one.reference) == ({"theme": "cream", "title": "One"}, "First", "one.png")
    assert one.frame == {"footer": "555", "state": "NEW", "badge": "OWN"}
    assert two.steps == (Step("click", "Next"), Step("type", "Name", "Ada"))


@pytest.mark.parametrize("loader", [yaml.BaseLoader, yaml_deck.Loader])
def test_yaml_values_are_text_as_typed(read, monkeypatch, loader):
    monkeypatch.setattr(yaml_deck, "Loader", loader)
    deck = "a: no\nb: 007\nc: 1.10 # note\nd: 18:30\ne:\nf: null\ng: 'null'\nh: C#\ni: {é: é, j: }\n"
    [post] = read({"a.yaml": deck})
    expected = dict(zip("abcdefgh", ["no", "007", "1.10", "18:30", "", "", "null", "C#"], strict=True))
    assert post.slides[0].fields == expected | {"i": {"é": "é", "j": ""}}


def test_yaml_lists_documents_and_merges(read):
    posts = read({"a.yaml": "- &a {post: a, template: t, title: A}\n- {<<: *a, post: b}\n---\npost: c\n---\n"})
    assert [(post.id, post.template) for post in posts] == [("a", "t"), ("b", "t"), ("c", "")]


@pytest.mark.parametrize(
    ("deck", "words"),
    [
        ("caption: Café day #news", 'line 2: YAML drops everything from "#news"'),
        ("colour: #ffffff", '"#ffffff"'),
        ("slides: [{title: Hello, world}]", 'a comma cuts the text before "world"'),
        ("title: !important news", "as a tag"),
        ("title: a\ntitle: b", "line 3: `title` is given twice"),
        ("title: *bold", "names no anchor"),
        ("title: &a [*a]", "names no anchor"),
        ("title: {{name}}", "Put the text in quotes"),
        ("dat: 2027-01-04\n" + SLIDE, "Did you mean `date`?"),
        ("slides: []", "no slides"),
        ("slides: [Hello]", "no field name"),
        ("slides: [{size: og}]", "belongs to the post"),
        ("frame: NEW", "needs a name"),
        ("caption: [a]", "must be text"),
        ("baseline: maybe", "true or false"),
        ("steps: [{hover: Next}]", "not a step"),
        ("steps: [" + "{click: Next}," * 9 + "]", "at most 8"),
    ],
)
def test_a_yaml_mistake_fails_its_post_alone(read, deck, words):
    bad, good = read({"a.yaml": f"post: bad\n{deck}\n---\npost: good\n{SLIDE}"})
    assert outcomes([bad, good]) == [("bad", BadPost), ("good", Post)]
    assert bad.message.startswith("cards/a.yaml line ")
    assert words in bad.message


def test_cut_text_fails_every_post_that_aliases_it(read):
    posts = read({"a.yaml": "- post: a\n  title: &t We are #1\n- post: b\n  title: *t\n"})
    assert outcomes(posts) == [("a", BadPost), ("b", BadPost)]


def chain(levels, width):
    links = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * width)}]" for n in range(levels))
    return "\n".join(["a0: &a0 []", *links])


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.yaml", "title: a: b", "line 1: mapping values"),
        ("a.yaml", "a: b\ntitle: \x0b", "line 2"),
        ("a.yaml", chain(12, 9), "aliases that expand to over 50 MB"),
        ("a.yaml", chain(2000, 1), "nested over 32"),
        ("a.yaml", "[" * 100_000, "nested over 32"),
        ("a.json", "[" * 100_000, "nested over 32"),
        ("a.json", '{"a": 1,\n}', "line 2"),
        ("a.json", '{"a": "\\ud83c"}', "half of a character"),
        ("a.json", '{"a": 1, "a": 2}', "given twice"),
        ("a.yaml", "# nothing", "no posts"),
        ("a.csv", b"\x89PNG\0\0\0\1", "UTF-8"),
        ("a.xlsx", "not a zip", "not an XLSX"),
        ("a.ods", "anything", "Save it as .xlsx"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_fails_alone(read, name, content, words):
    bad, good = read({name: content, "b.yaml": SLIDE})
    assert outcomes([bad, good]) == [("a", BadPost), ("b", Post)]
    assert name in bad.message
    assert words in bad.message


def test_a_huge_file_and_a_pipe_are_refused_unread(read, tmp_path):
    read({"a.csv": ""})
    os.truncate(tmp_path / "cards/a.csv", 50_000_001)
    os.mkfifo(tmp_path / "cards/b.csv")
    huge, pipe = read({})
    assert "over 50 MB" in huge.message
    assert "not a regular file" in pipe.message


def test_json_keeps_the_spelling_of_numbers(read):
    [post] = read({"a.json": '{"slides": [{"a": 1.10, "b": 1e3, "c": null, "d": false, "e": [5511990001234567890]}]}'})
    assert post.slides[0].fields == {"a": "1.10", "b": "1e3", "c": "", "d": "false", "e": ["5511990001234567890"]}


ROWS = [{"Post": "a", "Title": "1", "frame": {"badge": "B"}}, {"imageUrl": "2"}, {"post": "b", "title": "3"}]
LINES = "\n".join(map(json.dumps, ROWS))


@pytest.mark.parametrize(
    "files",
    [{"a.json": json.dumps(ROWS)}, {"a.json": json.dumps({"posts": ROWS})}, {"a.jsonl": f"```json\n{LINES}\n```\n"}],
)
def test_flat_json_is_rows(read, files):
    a, b = read(files)
    assert [slide.fields for slide in a.slides + b.slides] == [{"title": "1"}, {"imageUrl": "2"}, {"title": "3"}]
    assert a.slides[1].frame == {"badge": "B"}


def test_a_broken_line_never_leaves_a_post_short_of_a_slide(read):
    lines = ['{"post": "a"}', '{"post": "b"}', '{"post": "b", "tit', '{"post": "c"}', '{"post": "d"}', '{"tit']
    posts = read({"x.jsonl": "\n".join(lines)})
    assert outcomes(posts) == [("a", Post), ("b", BadPost), ("c", Post), ("d", BadPost), ("x", BadPost)]
    assert "line 3" in posts[1].message


def test_duplicates_all_fail_with_distinct_ids(read):
    posts = read({"A.yaml": "date: 2027-01-04", "a (2).yaml": SLIDE, "b.csv": "post,title\nb,1\na,2", "b.xls": ""})
    assert outcomes(posts) == [("A", BadPost), ("a (2)", Post), ("b", Post), ("a (3)", BadPost), ("b (2)", BadPost)]
    assert "cards/b.csv row 3, column post" in posts[0].message
    assert posts[0].date == datetime.date(2027, 1, 4)


def test_the_walk_skips_what_is_not_a_post(read, tmp_path):
    skipped = [".a.yaml", "_a.yaml", "~$a.xlsx", ".git/a.yaml", "_parts/a.html", "assets/a.json", "a.txt", "in n.html"]
    page = '<iframe title="a>b" SRC="../in%20n.html?x#y"></iframe><!-- <iframe src="../z.html"> -->'
    read(dict.fromkeys(skipped, SLIDE) | {"sub/page.HTML": page, "z.html": "<iframe src=z.html>"})
    (tmp_path / "cards/sub/loop").symlink_to(tmp_path / "cards")
    assert [post.id for post in read({})] == ["page", "z"]


def test_named_paths(tmp_path):
    deck = tmp_path / "elsewhere/deep/_a.yaml"
    deck.parent.mkdir(parents=True)
    deck.write_text(SLIDE)
    deck.with_name("b.yaml").write_text(SLIDE)
    deck.with_name("c.png").touch()
    project = Project(tmp_path / "project", Config())
    a, b = load([deck, tmp_path / "elsewhere", deck.with_name("b.yaml")], project)
    assert (a.source, a.root, b.root) == (str(deck), deck.parent, tmp_path / "elsewhere")
    for name, words in [("missing.yaml", "No such file"), ("c.png", "not a deck")]:
        with pytest.raises(UsageError, match=words):
            load([deck.with_name(name)], project)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_ready_page(read, encoding):
    page = """<script>"<meta name=card-date content=never>"</script><meta content='4 Jan 2027' name=card-date>
<meta name="card-caption" content="Q&amp;A > São Paulo’s"><meta name="card-alt" content="Words"/><h1>Größe</h1>"""
    [post] = read({"a.html": page.encode(encoding)}, frame={"footer": "555"})
    assert (post.html, post.date, post.caption) == (page, datetime.date(2027, 1, 4), "Q&A > São Paulo’s")
    assert [(slide.alt, slide.frame) for slide in post.slides] == [("Words", {})]


def test_no_parser_is_imported_before_it_is_needed():
    code = "import sys, cardgate.decks; print({'yaml', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_meta_tag_in_a_comment_or_a_stylesheet_is_not_read(read):
    decoys = (
        "<style>/* <meta name=card-post content=css> */</style><!-- <meta name=card-post content=comment> --><![x]>"
    )
    [post] = read({"a.html": f"{decoys}<meta name=card-post content=real>"})
    assert post.id == "real"
