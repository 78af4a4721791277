"""Templates and slides in, pages out: fields, escaping, limits and where files come from."""

import datetime
import html
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cardgate.config import Project
from cardgate.model.cards import Page, Post, Slide
from cardgate.model.errors import InputError
from cardgate.render import Renderer
from cardgate.starter import STARTER


def project(root: Path, config: str = "", **templates: str) -> Project:
    (root / "templates").mkdir(parents=True, exist_ok=True)
    (root / "cardgate.toml").write_text(config)
    for name, source in templates.items():
        (root / f"templates/{name}.html").write_text(source, encoding="utf-8")
    return Project.find(root)


def post(root: Path, *slides: Slide, template: str = "t") -> Post:
    return Post("launch", "cards/launch.yaml", root / "cards/launch.yaml", root, slides, template, sizes=("1080x1350",))


def page(root: Path, template: str, frame: dict[str, str] | None = None, **fields: Any) -> Page:
    return Renderer(project(root, t=template)).pages(post(root, Slide(fields, frame or {})))[0]


def refusal(root: Path, template: str, **fields: Any) -> str:
    with pytest.raises(InputError) as error:
        page(root, template, **fields)
    return str(error.value)


def test_a_template_gets_its_slide_size_frame_and_brand(tmp_path: Path) -> None:
    source = "{{ title }} {{ slide.number }}/{{ slide.count }} {{ size.width }} {{ size.orientation }}"
    source += " {{ frame.a }} {{ brand.primary }}"
    renderer = Renderer(project(tmp_path, '[brand.colors]\nprimary = "#1a56db"', t=source))
    slides = [Slide({"title": title}, {"a": "NEW"}) for title in "AB"]
    pages = renderer.pages(replace(post(tmp_path, *slides), sizes=("1080x1350", "1200x630")))
    assert [(page.card.id, page.html) for page in pages] == [
        ("launch/1@1080x1350", "A 1/2 1080 portrait NEW #1a56db"),
        ("launch/2@1080x1350", "B 2/2 1080 portrait NEW #1a56db"),
        ("launch/1@1200x630", "A 1/2 1200 landscape NEW #1a56db"),
        ("launch/2@1200x630", "B 2/2 1200 landscape NEW #1a56db"),
    ]


@pytest.mark.parametrize("fields", [{}, {"x": ""}, {"x": " \n\u00a0\u200b"}, {"x": []}])
@pytest.mark.parametrize(
    "use",
    [
        "{{ x }}",
        "{{ x|upper|emphasis }}",
        "{{ 'By ' ~ x }}",
        "{{ ('By ' ~ x)|upper }}",
        "{{ x.name }}",
        "{{ x.upper() }}",
        "{{ x|join(', ') }}",
        "{{ [x]|tojson }}",
        "{{ '%s'|format(x) }}",
        "<img src='{{ x }}'>",
        "{% for i in x %}{% endfor %}",
        "{% for i in x|lines %}{% endfor %}",
        "{% for i in x|map('upper') %}{% endfor %}",
    ],
)
def test_a_missing_or_blank_value_is_refused(tmp_path: Path, use: str, fields: dict[str, Any]) -> None:
    message = refusal(tmp_path, f"\n{use}", **fields)
    assert message.startswith(
        f'cards/launch.yaml, post "launch", slide 1: the field "x" is {"empty" if fields else "missing"}'
    )
    assert "t.html line 2" in message


@pytest.mark.parametrize("fields", [{}, {"x": ""}, {"x": "  "}])
def test_a_default_or_a_condition_makes_a_field_optional(tmp_path: Path, fields: dict[str, str]) -> None:
    source = "{{ x|default('a') }}{{ x.y|d('b') }}{{ x or 'c' }}{% if x %}{{ x }}{% endif %}{{ x if x }}{{ x == 'z' }}"
    assert page(tmp_path, source, **fields).html == "abcFalse"


def test_a_missing_column_is_named_by_row_with_the_near_one(tmp_path: Path) -> None:
    sheet = replace(post(tmp_path, Slide({"title": "A"}, row=13), Slide({"titel": "B"}, row=14)), source="week.csv")
    with pytest.raises(InputError, match=r'week.csv row 14, post "launch": the column "title" is missing.*"titel"'):
        Renderer(project(tmp_path, t="{{ title }}")).pages(sheet)


def test_keys_are_never_methods(tmp_path: Path) -> None:
    source = "{{ a.items[0] }} {{ a.values }} {{ a.keys|d('-') }} {% for k, v in b.items() %}{{ k ~ v }}{% endfor %}"
    assert page(tmp_path, source, a={"items": ["x"], "values": "y"}, b={"p": "q"}).html == "x y - pq"
    assert '"frame.items" is missing' in refusal(tmp_path, "{{ frame.items }}")
    assert '"a[1].title" is missing' in refusal(tmp_path, "{{ a[0].title }}", a=["x"])


def test_a_list_where_text_belongs_is_refused(tmp_path: Path) -> None:
    assert '"x" is a list' in refusal(tmp_path, "{{ x|emphasis }}", x=["a"])
    assert '"x" is a list' in refusal(tmp_path, "{{ x|upper }}", x=["a"])
    assert '"x" holds keys (Note)' in refusal(tmp_path, "{{ x }}", x={"Note": "a"})


@pytest.mark.parametrize("items", [["a", "b"], "a\r\n\n b \n"])
@pytest.mark.parametrize("loop", ["items", "items|lines"])
def test_a_cell_of_lines_is_a_list(tmp_path: Path, items: Any, loop: str) -> None:
    result = page(tmp_path, f"{{% for item in {loop} %}}<li>{{{{ item }}}}{{% endfor %}}", items=items)
    assert (result.html, result.card.printed) == ("<li>a<li>b", {"items[1]": "a", "items[2]": "b"})


def test_printed_holds_only_body_text_as_it_reads(tmp_path: Path) -> None:
    source = """<title>{{ a }}</title><style>p { color: {{ b }} }</style><img alt="1 > {{ c }}"><!-- {{ d }} -->
    <script>if (1 < 2) x = {{ e|tojson }}</script>{% macro show(v) %}<b>{{ v }}</b>{% endmacro %}{{ slide.number }}
    {{ f|upper|emphasis }} {{ show(g) }} {{ "By " ~ h.strip() }} {{ i|first }} {{ i }} {{ j|join(", ") }}
    {% filter upper %}{{ frame.footer }}{% endfilter %}"""
    fields = dict.fromkeys("abcde", "red") | {"f": "q&a **now**", "g": "<T>", "h": "Ann", "i": "Bo", "j": ["1", "2"]}
    card = page(tmp_path, source, {"footer": "x & y", "other": "z"}, **fields).card
    assert card.printed == {"f": "Q&A NOW", "g": "<T>", "h": "Ann", "i": "Bo", "j": "1, 2", "frame.footer": "X & Y"}
    assert card.frame == {"footer": "x & y", "other": "z"}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("*a* **b** _c_ ***d***", "<em>a</em> <strong>b</strong> <em>c</em> <strong><em>d</em></strong>"),
        ("**a *b* c**", "<strong>a <em>b</em> c</strong>"),
        ("これは*大切*です", "これは<em>大切</em>です"),
        ("*<b>*", "<em>&lt;b&gt;</em>"),
        (r"\*a\*", "&#42;a&#42;"),
        ("اتصل +971 4 555 0100", 'اتصل <bdo dir="ltr">+971 4 555 0100</bdo>'),
        *((same, same) for same in ["2*3*4", "5 * 3 * 2", "a_b_c", "@_name_", "Free* or 5*", "__init__", "****"]),
    ],
)
def test_emphasis(tmp_path: Path, typed: str, shown: str) -> None:
    assert page(tmp_path, "{{ x|emphasis }}", x=typed).html == shown


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("{{ x|safe }}", "<b>"),
        ("{{ ('<script>' ~ x)|safe }}", "a"),
        ("{{ ('<b ' ~ x ~ '>')|safe }}", "hidden"),
        ("<style>p { background: {{ x }} }</style>", "linear-gradient(red, blue), url(a)"),
        ("<style>p { background: {{ x }} }</style>", 'image-set("a" 1x)'),
        ("<style>p { background: {{ x }} }</style>", "linear-gradient(red"),
        ("<style>p { font-family: {{ x }} }</style>", "'a'; top: 0"),
        ("<style>@import {{ x }};</style>", '"a"'),
        ("<script>a = {{ x }}</script>", "1; b()"),
        ('<base href="{{ x }}">', "//example.com/"),
        ('<base href="{{ x }}">', "https://example.com/"),
        ("{% autoescape false %}{{ x }}{% endautoescape %}", "a"),
        ("<style>p { color: {{ x }} }</style>", "red; display: none"),
        ("<style>{% block a %}p { color: {{ x|e }} }{% endblock %}</style>", "red } p { opacity: 0"),
        ("<style>{% macro m() %}{{ x }}{% endmacro %}p { color: {{ m() }} }</style>", "red; top: 0"),
        ('<p style="background: {{ x }}">', "url(a.png)"),
        ('<style>@import "{{ x }}";</style>', "https://example.com/a.css"),
        ("<script>a = '{{ x }}'</script>", "b"),
        ('<p onclick="{{ x }}">', "b"),
        ("<p {{ x }}>", "hidden"),
        ("<{{ x }}>", "script"),
        ('<iframe srcdoc="{{ x }}"></iframe>', "a"),
        ('<script src="{{ x }}"></script>', "data:,a()"),
        ('<a href="{{ x }}">', " Java\tScript:a()"),
    ],
)
def test_data_that_would_become_code_is_refused(tmp_path: Path, source: str, value: str) -> None:
    assert "t.html line 1" in refusal(tmp_path, source, x=value)


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ('<p style="color: {{ x }}">', "rgb(1,2,3)", '<p style="color: rgb(1,2,3)">'),
        (
            "<style>p { background: url({{ x }}) }</style>",
            "a);b",
            r"<style>p { background: url(a\000029\00003bb) }</style>",
        ),
        ("<p style=\"content: '{{ x }}'\">", "a'", "<p style=\"content: 'a\\000027'\">"),
        ("<p class={{ x }}>", "a hidden", "<p class=a&#32;hidden>"),
        ("{{ x|safe }}{{ '<br>'|safe }}", "Q&A", "Q&amp;A<br>"),
        (
            "{% set f = \"'A B', serif\" %}<style>p { font: {{ f }} }</style>",
            "",
            "<style>p { font: 'A B', serif }</style>",
        ),
        ("<p {{ 'hidden' if x }}><h{{ 1 + 1 }}>", "a", "<p hidden><h2>"),
        ("{% filter striptags %}{{ x }}{% endfilter %}", "<b>", "&lt;b&gt;"),
        ("{{ x|replace('\\n', '<br>')|safe }}", "<a>\nb", "&lt;a&gt;<br>b"),
        ("{{ x.split()|join('<br>')|safe }}", "<a> b", "&lt;a&gt;<br>b"),
        ("{{ x.replace('b', '<b>' + x + '</b>')|safe }}", "b<", "<b>b&lt;</b>&lt;"),
        ("{{ x|emphasis|replace(x[1:3], 'script') }}", "*em*", "<em>script</em>"),
        (
            "<style>{{ x }}</style>",
            "linear-gradient(9deg, rgb(0 0 0 / 50%), red)",
            "<style>linear-gradient(9deg, rgb(0 0 0 / 50%), red)</style>",
        ),
        ("<style>{{ x }}</style>", "'Open Sans', serif", "<style>'Open Sans', serif</style>"),
        ("<script>a = {{ x }}</script>", "-1.5", "<script>a = -1.5</script>"),
        ('<base href="{{ x }}">', "../art/", '<base href="../art/">'),
        ("---\nlayout: none\n---\n<p>{{ x }}", "a", "<p>a"),
        (
            "{{ x }} {{ x * 2 }} {{ x + 1 }} {{ x > 9 }} {{ '%.1f'|format(x) }} {{ x|round }}",
            "10.50",
            "10.50 21.0 11.5 True 10.5 10.0",
        ),
        (
            "{{ '*' * x }}{{ '%02d' % x }}{{ '{:,}'.format(x * 1000) }}{{ range(x)|sum }}{{ x == 3 }}",
            "3",
            "***033,0003True",
        ),
        ("{% if x %}on{% else %}off{% endif %}", "FALSE", "off"),
        ("{% if x %}{{ x }}{% endif %}", "False", "False"),
        ("{% autoescape true %}{{ x }}{% endautoescape %}", "<", "&lt;"),
    ],
)
def test_data_is_escaped_for_where_it_lands(tmp_path: Path, source: str, value: str, expected: str) -> None:
    assert page(tmp_path, source, x=value).html == expected


class _Parsed(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, list[str]]] = []
        self.feed(source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, [name for name, _ in attrs]))


def test_no_text_changes_the_shape_of_a_page(tmp_path: Path) -> None:
    source = """<!--{{ x }}--><title>{{ x }}</title><p a="{{ x }}" b={{ x }}>{{ x|emphasis }}<i>{{ x }}</i>
    <style>p { content: "{{ x }}" }</style><script>{{ x|tojson }}</script>"""
    renderer = Renderer(project(tmp_path, t=source))
    pieces = [*"<>&\"'`\\*_ \n=;{}()/é\x01\x02\x03", "</style>", "</script>", "-->", "<b>", "&lt;", "{{ 1 }}", "0"]

    @settings(derandomize=True, database=None, deadline=None, max_examples=200)
    @given(st.lists(st.sampled_from(pieces)).map(lambda parts: "a" + "".join(parts)))
    def check(text: str) -> None:
        out = renderer.pages(post(tmp_path, Slide({"x": text})))[0].html
        tags = [tag for tag in _Parsed(out).tags if tag not in (("em", []), ("strong", []))]
        assert tags == [("title", []), ("p", ["a", "b"]), ("i", []), ("style", []), ("script", [])]
        assert out.partition("<style>")[2].partition("</style>")[0].count('"') == 2
        text = text.translate(dict.fromkeys(range(4)))
        assert json.loads(out.partition("<script>")[2].removesuffix("</script>")) == text
        assert html.unescape(out.partition("<i>")[2].partition("</i>")[0]) == text

    check()


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}",
        "{% for a in range(10 ** 9) %}{% endfor %}",
        "{% for a in range(9999) %}" + "x" * 9999 + "{% endfor %}",
        "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(50) }}",
        "{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}",
        "{% set n = namespace(s='ab') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
        "{% include 't.html' %}",
        "{% extends 't.html' %}",
        "{{ 'a' * 10 ** 10 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'a'|center(10 ** 10) }}",
        "{{ '%9999999999s' % 'a' }}",
        "{{ ''.__class__.__mro__ }}",
        "{{ 1 / 0 }}",
        "{% if %}",
        "{{ 'a'|nothing }}",
        "{% include '../cardgate.toml' %}",
    ],
)
def test_a_runaway_or_broken_template_is_refused_by_name(tmp_path: Path, source: str) -> None:
    assert "t.html" in refusal(tmp_path, source)


def test_too_much_copy_is_refused(tmp_path: Path) -> None:
    assert len(page(tmp_path, "{{ x|emphasis }}", x="*a _" * 5000).html) == 20_000
    assert "20,001 characters" in refusal(tmp_path, "{{ x }}", x="a", y=["b" * 20_000])


def test_truncating_is_never_silent(tmp_path: Path) -> None:
    notes = page(tmp_path, "{{ x|truncate(10) }}", x="one two three four five").card.notes
    assert notes == ('The template\'s |truncate cuts "x" from 23 characters to 6.',)


def test_an_unused_column_is_pointed_out_once_a_deck(tmp_path: Path) -> None:
    source = "{% if subtitle %}{% include 'extra.html' %}{% endif %}{{ frame.badge|default('') }}"
    renderer = Renderer(project(tmp_path, t=source, extra="{{ more }}"))
    slide = Slide({"subtitel": "a", "more": "b", "blank": ""}, {"badg": "c"}, row=2)
    first = replace(post(tmp_path, slide, slide), sizes=("og", "x"))
    pages = renderer.pages(first) + renderer.pages(replace(first, id="second"))
    assert [note for page in pages for note in page.card.notes] == [
        'The column "subtitel" is not used by the template t. Did you mean "subtitle"?',
        'The column "frame.badg" is not used by the template t. Did you mean "frame.badge"?',
    ]


def test_the_projects_templates_come_first_and_may_extend_shipped_ones(tmp_path: Path) -> None:
    mine = "\ufeff{% extends 'carousel.html' %}{% block art %}MINE{% endblock %}"
    renderer = Renderer(project(tmp_path, quote=mine))
    slide = Slide({"title": "A"}, reference="art/a.png")
    (own,) = renderer.pages(post(tmp_path, slide, template="Quote.html"))
    assert "MINE" in own.html
    assert own.html.startswith("<!doctype html>")
    assert (own.card.template, own.card.reference, own.roots) == ("quote", "cards/art/a.png", (tmp_path,))
    assert own.folders == (tmp_path / "templates", tmp_path / "cards", tmp_path)
    (shipped,) = renderer.pages(post(tmp_path, slide, template="carousel"))
    assert shipped.roots == (tmp_path, (STARTER / "templates").resolve())


def test_a_deck_outside_the_project_finds_the_template_beside_it(tmp_path: Path) -> None:
    (tmp_path / "away/cards").mkdir(parents=True)
    (tmp_path / "away/cards/t.html").write_text("beside")
    renderer = Renderer(project(tmp_path / "home", t="home"))
    assert renderer.pages(post(tmp_path / "away", Slide()))[0].html == "beside"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("carusel", 'Did you mean "carousel"'),
        ("", "no template is named"),
        ("../secret", "no template"),
        ("link", "no template"),
    ],
)
def test_an_unknown_template_is_refused(tmp_path: Path, name: str, words: str) -> None:
    renderer = Renderer(project(tmp_path))
    (tmp_path / "secret.html").write_text("secret")
    (tmp_path / "templates/link.html").symlink_to(tmp_path / "secret.html")
    with pytest.raises(InputError, match=words):
        renderer.pages(post(tmp_path, Slide(), template=name))


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        ("Hello", "und ltr"),
        ("東京の空", "ja ltr"),
        ("你好", "zh ltr"),
        ("안녕", "ko ltr"),
        ("iPhone الجديد هنا", "ar rtl"),
    ],
)
def test_language_and_direction(tmp_path: Path, copy: str, expected: str) -> None:
    result = page(tmp_path, "{{ [x, absent]|language }} {{ x|direction }}", x=copy)
    assert (result.html, result.card.printed) == (expected, {})


def test_colours_and_choices(tmp_path: Path) -> None:
    source = "{{ '#000'|mix('white', 0.5) }} {{ '#1a56db'|readable('#fff') }} {{ '#777'|readable('#fff') }}"
    assert page(tmp_path, source).html == "#808080 #1a56db #757575"
    assert page(tmp_path, "{{ x|one_of('dark', 'cream') }}", x=" Cream").html == "cream"
    assert '"x" is "pink". Use one of: dark, cream.' in refusal(tmp_path, "{{ x|one_of('dark', 'cream') }}", x="pink")


def test_an_unknown_id_in_data_allow_is_refused(tmp_path: Path) -> None:
    assert 'Did you mean "truncated"?' in refusal(tmp_path, "<p DATA-ALLOW='margins,Truncate'>")
    with pytest.raises(InputError, match='Did you mean "overlap"'):
        Renderer(project(tmp_path)).pages(replace(post(tmp_path, Slide()), html="<p data-allow=overlaps>"))
    assert page(tmp_path, '<p data-allow="Truncated, margins">data-allow=x<!-- <p data-allow="x"> -->')


def dated(root: Path, template: str, config: str = "", *slides: Slide, **settings: Any) -> list[str]:
    whole = replace(post(root, *slides or [Slide()]), **settings)
    return [page.html for page in Renderer(project(root, config, t=template)).pages(whole)]


def test_the_posts_date_and_caption_print(tmp_path: Path) -> None:
    settings = {"date": datetime.date(2027, 4, 3), "date_text": "03/04/2027", "caption": "Hello"}
    source = (
        "{% if date %}{{ date }}{% endif %}|{{ date|date('full', 'pt') }}|{{ date.strftime('%b %Y') }}|{{ caption }}"
    )
    assert dated(tmp_path, source, **settings) == ["03/04/2027|sábado, 3 de abril de 2027|Apr 2027|Hello"]
    assert '"x" is "03/04/2027", which could be either' in refusal(tmp_path, "{{ x|date }}", x="03/04/2027")


def test_a_slide_can_read_itself_and_the_others(tmp_path: Path) -> None:
    source = "{{ slide.title }}:{% for each in slides %}{{ each.title }}{% endfor %}"
    assert dated(tmp_path, source, "", Slide({"title": "A"}), Slide({"title": "B"})) == ["A:AB", "B:AB"]


def test_the_owners_values_markup_and_filters(tmp_path: Path) -> None:
    (tmp_path / "look.css").write_text("p > b { background: url(a.png) }")
    config = """
        values = {site = "", base = "https://example.com/", theme = "white", width = 40}
        markup = {css = {file = "look.css"}, icon = {star = "<svg></svg>"}}
        filters = {shout = "trim|upper", url = ""}
        brand = {name = "Q&A"}
    """
    source = '<base href="{{ base }}"><style>{{ css }}</style>{{ site }}{{ icon }}{{ theme|shout|url }}{{ width + 1 }}{{ brand }}'
    start = '<base href="https://example.com/"><style>p > b { background: url(a.png) }</style><svg></svg>'
    slides = Slide({"icon": "Star", "theme": ""}), Slide({"icon": "star", "theme": "<b>"})
    assert dated(tmp_path, source, config, *slides) == [f"{start}WHITE41Q&amp;A", f"{start}&lt;B&gt;41Q&amp;A"]
    with pytest.raises(InputError, match="Use one of: star"):
        dated(tmp_path, source, config, Slide({"icon": "<i>"}))
    with pytest.raises(InputError, match="printed as CSS"):
        dated(tmp_path, source, config, Slide({"icon": "star", "css": "p { top: 0 }"}))


def test_a_field_is_declared_optional_in_the_config(tmp_path: Path) -> None:
    source = (
        "[{{ note }}{{ by.name|upper }}{% for tag in tags %}x{% endfor %}{% for i in items %}{{ i.hint }}{% endfor %}]"
    )
    config = '[templates.t]\noptional = ["note", "by", "tags", "items.hint"]'
    assert dated(tmp_path, source, config, Slide({"note": " ", "items": [{"a": "b"}]})) == ["[]"]


def test_every_mistake_of_every_slide_comes_in_one_run(tmp_path: Path) -> None:
    source = "{{ a }}\n{{ b|slugify }}\n{{ b|one_of('x') }}\n<p {{ b }}>\n{{ c + 1 }}"
    with pytest.raises(InputError) as error:
        dated(tmp_path, source, "", Slide({"a": "1", "b": "y"}), Slide({"b": "y"}))
    found = [re.search(r"slide (\d).*t.html line (\d)", line).groups() for line in str(error.value).splitlines()]
    assert sorted(found) == [("1", "2"), ("1", "3"), ("1", "4"), ("1", "5"), ("2", "1")]


def test_the_owner_can_give_a_fields_emphasis_a_tag(tmp_path: Path) -> None:
    config = """templates.t.emphasis = {title = '<span class="hl">'}"""
    slide = Slide({"title": "*A* <b>\nB", "text": "*C*"})
    assert dated(tmp_path, "{{ title|safe }}{{ text }}", config, slide) == [
        '<span class="hl">A</span> &lt;b&gt;<br>B*C*'
    ]
