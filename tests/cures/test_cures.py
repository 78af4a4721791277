"""A cure is an experiment: it passes when it is applied, and little more would."""

import json

import pytest
from command import run_cardgate
from sample_cards import LONG, TITLE, page

from cardgate import api

COPY = f"{LONG} and then we measured all of them again, to be sure that nothing had been cut"
TEMPLATES = {
    "pushes": page("<h1>{{ title }}</h1><p>{{ text }}</p><footer style='position:static'>555-0100</footer>"),
    "centred": page("<h1>{{ title }}</h1><p>{{ text }}</p>", "body{display:grid;align-content:center}"),
    "clamped": page(
        "<h1>{{ title }}</h1><p>{{ text }}</p>",
        "h1{display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:5;overflow:hidden}",
    ),
    "byline": page("<h1>{{ title }}</h1><p class=a style='top:320px'>{{ text }}</p>", "h1{line-height:56px}"),
    "fitted": page("<h1 data-fit=44 style='height:260px'>{{ title }}</h1><p>{{ text }}</p>"),
    "stepped": page("<h1 style='font-size:{{ 48 if title|length > 60 else 56 }}px'>{{ title }}</h1><p>{{ text }}</p>"),
}


def faults(card):
    return [each for each in card["findings"] if each["priority"] != "P3"]


def write_project(root, config=""):
    for folder in ("cards", "templates"):
        (root / folder).mkdir()
    for name, html in TEMPLATES.items():
        (root / f"templates/{name}.html").write_text(html)
        (root / f"cards/{name}.json").write_text(
            json.dumps({"template": name, "caption": name, "title": COPY, "text": "By the garden desk"})
        )
    (root / "cards/ready.html").write_text(
        page(f"<h1>\n  {COPY[:70]} <em>&amp;</em><br>{COPY[70:]}\n</h1><p>Last words</p>")
    )
    (root / "cardgate.toml").write_text(config)
    return root


@pytest.fixture(scope="module")
def rejected(tmp_path_factory):
    root = write_project(tmp_path_factory.mktemp("cures"))
    run = run_cardgate("render", "--format", "json", cwd=root)
    with api.Session(project=root) as session:
        yield root, run, {card["post"]: card for card in run.report["cards"]}, session


pytestmark = pytest.mark.xdist_group("cures")


@pytest.mark.parametrize("template", TEMPLATES)
def test_one_finding_names_the_guilty_field_and_a_length_that_just_passes(rejected, template):
    _, _, cards, session = rejected
    [finding] = faults(cards[template])
    most = finding["cure"]["max_characters"]
    assert (finding["field"], finding["cure"]["field"]) == ("title", "title")
    assert f"from {len(COPY)} to {most} characters" in finding["message"]
    slides = [{"title": COPY[:length], "text": "By the garden desk"} for length in (most, int(most / 0.85) + 1)]
    assert [session.render_post(template, [slide]).verdict for slide in slides] == ["pass", "fail"]


def test_the_victims_are_folded_under_the_cause(rejected):
    [finding] = faults(rejected[2]["pushes"])
    assert {"off-frame", "footer"} <= {each["check"] for each in finding["consequences"]}
    assert "`shrink = 0.7` under `[templates.pushes]`" in finding["message"]


def test_a_ready_page_is_told_its_element(rejected):
    [finding] = faults(rejected[2]["ready"])
    assert finding["cure"]["field"] == "h1"
    assert 70 < finding["cure"]["max_characters"] < len(COPY)


def test_check_gives_the_same_cures_until_a_threshold_changes(rejected):
    root, run, _, _ = rejected
    assert run_cardgate("check", "--format", "json", cwd=root).stdout == run.stdout
    (root / "cardgate.toml").write_text("gate.margin = 30")
    again = run_cardgate("check", cwd=root).stdout
    (root / "cardgate.toml").write_text("")
    assert "Shorten" not in again


def test_shrinking_rescues_each_and_says_so(cardgate, tmp_path):
    write_project(tmp_path, "".join(f"templates.{name}.shrink = 0.7\n" for name in (*TEMPLATES, "ready")))
    (tmp_path / "cards/clamped.json").unlink()  # smaller type gives it no more lines
    run = cardgate("publish", "--format", "json")
    assert (run.code, len(list(tmp_path.glob("published/*/01-*.png")))) == (0, len(TEMPLATES))
    for card in run.report["cards"]:
        assert any(each["check"] == "fit" and "was shrunk" in each["message"] for each in card["findings"])
    [size] = [
        each["message"].split()[-4] for each in run.cards["pushes/1@600x400"]["findings"] if each["check"] == "fit"
    ]
    assert 0.7 * 48 < float(size) < 48
    assert cardgate("check").code == 0


def test_text_is_never_shrunk_past_its_share(cardgate, write):
    write("cards/a.html", page(f"<h1>{COPY} {COPY}</h1>"))
    write("cardgate.toml", "templates.a.shrink = 0.9")
    [card] = cardgate("render", "--format", "json").report["cards"]
    [finding] = faults(card)
    assert (bool(finding["cure"]), "shrink" in finding["message"]) == (True, False)


def test_the_cure_is_for_the_tightest_size(cardgate, write):
    write("templates/t.html", "<body style='margin:40px;font:48px DejaVu Sans'>{{ title }}")
    deck = "template: t\nsize: [600x400, 600x250]\ntitle: "
    write("cards/a.yaml", deck + COPY)
    cures = [faults(card)[0]["cure"] for card in cardgate("render", "--format", "json").report["cards"]]
    assert cures[0] == cures[1]
    write("cards/a.yaml", deck + COPY[: cures[0]["max_characters"]])
    assert cardgate("render").code == 0


def test_two_causes_get_a_cure_each(cardgate, write):
    write("templates/t.html", page("<h1>{{ title }}</h1><p>{{ text }}</p>", "h1,p{white-space:nowrap}"))
    write("cards/a.yaml", f"template: t\ntitle: {LONG}\ntext: {LONG}")
    [card] = cardgate("render", "--format", "json").report["cards"]
    most = {each["field"]: each["cure"]["max_characters"] for each in faults(card)}
    write("cards/a.yaml", f"template: t\ntitle: {LONG[: most['title']]}\ntext: {LONG[: most['text']]}")
    assert cardgate("render").code == 0


def test_other_causes_are_named_and_not_taken_for_length(cardgate, write):
    write("cards/moved.html", page(f"{TITLE}<p class=a style='top:395px'>{LONG}</p>"))
    write("cards/pale.html", page(f"<p>{LONG} <b style='color:#eee'>and before the weekend</b></p>"))
    write("cards/joined.html", page(f"<h1>{LONG[:40].replace(' ', '&nbsp;')}</h1>"))
    write("cards/fenced.html", "```html\n" + page(f"{TITLE}<footer style='bottom:4px'>555-0100</footer>"))
    said = {
        card["post"]: [each["message"] for each in faults(card)]
        for card in cardgate("render", "--format", "json").report["cards"]
    }
    assert {name: len(messages) for name, messages in said.items()} == dict.fromkeys(said, 1)
    assert "shorten" not in (said["moved"][0] + said["pale"][0]).lower()
    assert "No-break spaces" in said["joined"][0]
    assert "Markdown code fence" in said["fenced"][0]


def test_a_suggestion_is_never_a_variable_of_the_template(cardgate, write):
    write("cards/a.csv", "template,title,photo,txet\ncarousel,Hello,a.jpg,Words")
    said = cardgate("render").stdout
    assert '"photo" is not used by the template carousel.\n' in said
    assert 'Did you mean "text"?' in said


def test_one_page_for_all_slides_names_and_cures_the_guilty_one(cardgate, write):
    slide = '<div class="s" style="width:520px;height:320px;padding:40px;font-size:50px;overflow:hidden">{{ each.title }}</div>'
    write(
        "templates/t.html",
        f'<meta name="card-selector" content=".s"><body style="margin:0">{{% for each in slides %}}{slide}{{% endfor %}}',
    )
    write("cards/a.csv", "template,title,alt\nt,Short,First\n," + "Far too many words here. " * 12 + ",Second\n")
    first, second = cardgate("render", "--format", "json").cards.values()
    assert (first["verdict"], first["alt"], second["alt"]) == ("pass", "First", "Second")
    assert (second["findings"][0]["cure"]["field"], second["findings"][0]["place"]["row"]) == ("slides[2].title", 3)
