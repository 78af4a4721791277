"""A printed value keeps its field and its place all the way into a finding."""

import pytest
from sample_cards import LONG, page

from cardgate import api


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("fields")
    (root / "templates").mkdir()
    with api.Session(root) as session:
        yield root, session


@pytest.fixture
def card(project):
    def card(body, frame=None, **fields):
        root, session = project
        (root / "templates/t.html").write_text(page(body))
        return session.render_post("t", [fields], frame=frame).cards[0]

    return card


def faults(card):
    return [(each.check, each.field) for each in card.findings if each.priority != "P3"]


@pytest.mark.parametrize("hiding", ["display:none", "visibility:hidden", "scale:0", "font-size:0"])
def test_hidden_data_fails_though_its_letters_stand_elsewhere(card, hiding):
    body = f"<h1>Renew today</h1><p style='{hiding}'>{{{{ price }}}} {{{{ frame.badge }}}}</p><footer>555-0100</footer>"
    found = faults(card(body, {"badge": "NEW"}, price="$10"))
    assert found == [("hidden", "price"), ("hidden", "frame.badge"), ("frame-text", "frame.badge")]


def test_an_initial_does_not_stand_for_the_name(card):
    assert faults(card("<p>{{ name|first }}</p><p hidden>{{ name }}</p>", name="Ada")) == [("hidden", "name")]


@pytest.mark.parametrize(
    "body",
    [
        "<h1>{{ title }}</h1><p hidden>{{ title }}</p>",
        "<h1>Hello</h1><p hidden data-allow=hidden>{{ title }}</p>",
        "<h1>Hello</h1><p class=a style='left:-9999px'>{{ title }}</p>",
        "<h1 id=to></h1><p id=from hidden>{{ title }}</p><script>to.textContent = from.textContent</script>",
        "<h1 id=t>{{ title }}</h1><script>t.innerHTML = t.innerHTML.split('').map((c) => `<b>${c}</b>`).join('')</script>",
        "<h1>Hello</h1><textarea>{{ title }}</textarea>",
        "<table>{{ title }}</table>",
    ],
)
def test_data_that_is_shown_or_meant_to_be_absent_passes(card, body):
    assert card(body, title="Quiet mornings").verdict == "pass"


def test_the_field_to_blame_is_the_one_that_was_printed_there(card):
    body = "<p>{{ first }}</p><p>{{ lead }} <span style='color:#fff'>{{ second|emphasis }}</span></p>"
    assert faults(card(body, first="Big sale", lead="A", second="Big *sale*")) == [("contrast", "second")]


def test_a_field_that_a_script_rewrites_is_still_that_field(card):
    body = (
        "<p>Hi</p><h1 id=t style='color:#fff'>{{ title }}</h1><script>t.innerHTML = `<i>${t.textContent}!</i>`</script>"
    )
    assert faults(card(body, title="Quiet")) == [("contrast", "title")]


def test_knowing_the_fields_changes_no_pixel_and_no_script_can_tell(card, project):
    body = "<h1 id=t>AV{{ a }}{{ b }} off</h1><script>t.append(t.childNodes.length, t.innerHTML.length)</script>"
    ready = project[1].render_html(page(body.replace("{{ a }}{{ b }}", "ATAR"))).cards[0]
    assert card(body, a="AT", b="AR").sha256 == ready.sha256


@pytest.mark.parametrize(
    ("name", "deck", "places"),
    [
        (
            "a.csv",
            f"post,template,title,frame.by\na,t,Short,{LONG}\n,,{LONG},",
            [{"row": 3, "column": "C"}, {"row": 2, "column": "D"}],
        ),
        (
            "a.yaml",
            f"template: t\nframe:\n  by: {LONG}\nslides:\n- title: Short\n- title: {LONG}",
            [{"line": 6}, {"line": 3}],
        ),
    ],
)
def test_a_finding_carries_the_place_where_its_words_were_typed(cardgate, write, name, deck, places):
    write("cardgate.toml", f'frame.site = "{LONG}"')
    write("templates/t.html", page("<p>{{ title }}<p>{{ frame.by }}<p>{{ frame.site }}", "p{white-space:nowrap}"))
    write(f"cards/{name}", deck)
    findings = cardgate("render", "--format", "json").report["cards"][1]["findings"]
    expected = [{"file": f"cards/{name}", "slide": 2, **place} for place in places] + [{"file": "cardgate.toml"}]
    assert [each["place"] for each in findings if each["check"] == "off-frame"] == expected
    assert all(each["message"].endswith(f"600x400: {each['sentence']}") for each in findings)


def test_a_ghost_numeral_from_data_is_decoration_if_it_is_marked(cardgate, write):
    write(
        "templates/t.html",
        page('<h1>{{ title }}</h1><p aria-hidden="true" style="font-size:200px;color:#f4f4f4">{{ n }}</p>'),
    )
    write("cards/a.yaml", "template: t\ntitle: Hello\nn: '03'")
    assert cardgate("render").code == 0
