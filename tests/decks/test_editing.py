"""Other words written into a deck, with no other byte changed."""

import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardgate import decks
from cardgate.config import Project
from cardgate.decks import walk
from cardgate.decks.editing import Editor
from cardgate.model.errors import InputError


def editor(path, post=0):
    project = Project.find(path.parent)
    [source] = walk.sources([path], project)
    found = decks.load([path], project)[post]
    return Editor(source, found, project, [["text"]] * len(found.slides))


def words(editor, slide=1, **texts):
    slots = {slot.field: slot.id for slot in editor.slots[slide - 1]}
    return {slots[field]: text for field, text in texts.items()}


CASES = [
    ("a.csv", 'sep=;\r\nMy week\r\n\r\npost;title;alt\r\na; "Old" ;x\r\n'.replace('" ;', '";'), {"title": "New"}, '"Old"', '"New"'),
    ("a.csv", 'post,note,title\na,"two\nlines",Old\n', {"title": 'Say "hi", then'}, "Old", '"Say ""hi"", then"'),
    ("a.tsv", "post\ttitle\talt\na\tOld\n", {"alt": "Seen"}, "Old", "Old\tSeen"),
    ("a.csv", "post,title\na,Old", {"caption": "Hi"}, "title\na,Old", "title,caption\na,Old,Hi\n"),
    ("a.csv", "post,items.1,items.2,items.3\na,x,,Old\n", {"items[3]": "New"}, "Old", "New"),
    ("a.csv", "post,caption,title\na,Old,x\na,Old,y\n", {"caption": "New"}, "Old", "New"),
    ("a.yaml", "# Ünï 😀\r\nslides:\r\n  - {a: 😀, title: Old}   # kept\r\n", {"title": "New"}, "Old", "New"),
    ("a.yaml", "slides:\n  - title: 'Old'\n", {"title": "It's"}, "'Old'", "'It''s'"),
    ("a.yaml", "title: Old\n", {"title": "Note: #1"}, "Old", '"Note: #1"'),
    ("a.yaml", "title: >\n  Old\n  words\n\nalt: x\n", {"title": "A\nB\n"}, ">\n  Old\n  words", "|\n  A\n  B"),
    ("a.yaml", "caption:\nslides:\n  - title: Old\n", {"caption": "Hi", "alt": "Seen"}, "caption:\nslides:\n  - ", 'caption: Hi\nslides:\n  - alt: "Seen"\n    '),
    ("a.yaml", "_a: &a Shared\n_b: &b {text: Old}\nslides:\n  - {<<: *b, title: *a}\n", {"title": "New", "text": "Own"}, "{<<: *b, title: *a}", '{text: "Own", <<: *b, title: New}'),
    ("a.json", '{"posts": [{\n\t"slides": [{"n": 1.10, "title": "Old"}]}]}', {"title": "Né", "caption": "Hi"}, '"slides": [{"n": 1.10, "title": "Old"', '"caption": "Hi",\n\t"slides": [{"n": 1.10, "title": "Né"'),
    ("a.jsonl", '\n{"post": "a", "items.1": "Old", "alt": null}\n{"post": "b", "title": "x"}\n', {"items[1]": "New", "alt": "A"}, '"Old", "alt": null', '"New", "alt": "A"'),
]  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "before", "texts", "old", "new"), CASES)
def test_saving_changes_only_the_words_and_gives_what_was_tried(write, name, before, texts, old, new, encoding):
    path = write(name, before.encode(encoding))
    opened = editor(path)
    tried = opened.tried(words(opened, **texts))
    assert path.read_bytes() == before.encode(encoding)
    opened.save(words(opened, **texts))
    assert path.read_bytes() == before.replace(old, new).encode(encoding)
    assert decks.load([path], Project.find(path.parent))[0] == tried


@pytest.mark.parametrize(
    ("name", "deck"),
    [
        ("a.csv", "post,title,alt\nz,x,y\na,Old,Seen\n"),
        ("a.yaml", "- post: z\n  title: x\n- post: a\n  title: Old\n  alt: Seen\n"),
        ("a.yaml", "post: z\ntitle: x\n---\npost: a\ntitle: |\n  Old\nalt: Seen\n"),
        ("a.yaml", "[{post: z, title: x}, {post: a, title: 'Old', alt: Seen}]"),
        ("a.json", '[{"post": "z", "title": "x"}, {"post": "a", "slides": [{"title": "Old", "alt": "Seen"}]}]'),
    ],
)
def test_any_words_come_back_as_typed(write, name, deck):
    opened = editor(write(name, deck), 1)
    pieces = [*"aé😀 \n\t\"'\\,:;#&*![]{}|>-%@`\x85\u2028", "null", ": ", " #", "---"]

    @settings(derandomize=True, database=None, deadline=None, max_examples=150)
    @given(st.lists(st.sampled_from(pieces), max_size=6).map("".join))
    def check(text):
        [slide] = opened.tried(words(opened, title=text)).slides
        assert (slide.fields["title"], slide.alt) == (text.strip() if name == "a.csv" else text, "Seen")

    check()


def test_a_link_and_a_code_page_are_kept(write, tmp_path):
    real = write("shared/real.csv", "post;title\na;Pão de açúcar, amanhã às três\n".encode("cp1252"))
    real.chmod(0o640)
    (link := tmp_path / "a.csv").symlink_to(real)
    opened = editor(link)
    with pytest.raises(InputError, match="Save it as UTF-8"):
        opened.save(words(opened, title="😀"))
    opened.save(words(opened, title="Maçã"))
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert (real.read_bytes(), list(real.parent.iterdir())) == ("post;title\na;Maçã\n".encode("cp1252"), [real])


def test_a_changed_file_and_words_that_other_posts_share_are_refused(write):
    deck = "- {post: a, frame: &f {site: Old}, title: x}\n- {post: b, frame: *f, title: y}\n"
    opened = editor(path := write("a.yaml", deck))
    with pytest.raises(InputError, match="anchor"):
        opened.save(words(opened, **{"frame.site": "New"}))
    path.write_text(f"{deck}# later\n")
    with pytest.raises(InputError, match="has changed since"):
        opened.save(words(opened, title="New"))
    assert path.read_text() == f"{deck}# later\n"


def test_a_workbook_names_the_cell_and_is_tried_but_never_written(write):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["post", "items.1", "items.2"], ["a", "x", "y"]):
        book.active.append(row)
    book.save(file)
    opened = editor(write("a.xlsx", file.getvalue()))
    assert [slot.place for slot in opened.slots[0] if slot.field == "items[1]"] == ["a.xlsx, cell B2"]
    assert opened.tried(words(opened, **{"items[1]": " "})).slides[0].fields["items"] == ["y"]
    with pytest.raises(InputError, match="Copy the words"):
        opened.save(words(opened, alt="x"))
