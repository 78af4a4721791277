"""`cardgate score` on real captures."""

import json
import sys

import pytest
from command import run_cardgate
from sample_cards import font_file

from cardgate.config import Project
from cardgate.model.errors import UnverifiedError
from cardgate.score.run import for_preview
from cardgate.store.manifest import read_manifest

CARD = "good/1@540x540"
ALT = '<meta name="card-alt" content="A plain card that says the library opens late on Fridays.">'


def page(body, style="", head=""):
    return f'<!doctype html><meta name="card-size" content="540x540">{head}<style>{style}</style><body>{body}'


def good(extra="", style=""):
    layout = "body { margin: 0; padding: 0 40px; height: 100vh; display: grid; align-content: center; font-size: 24px }"
    return page(f"<h1>Open late</h1><p>The library stays open on Fridays.</p>{extra}", layout + style, ALT)


POOR = page(
    "<p>Big news</p>" + "<p>We have a great many things to tell you about, and here they all are at once.</p>" * 8,
    "body { font: 9px serif; color: #999 }",
)
PAGES = {
    "good": good(),
    "poor": POOR,
    "blank": page("", head=ALT),
    "cut": good('<p style="white-space: nowrap">This line runs on and on, until it is well past the edge</p>'),
    "noisy": good("<script>for (let i = 0; i < 5; i++) console.error(i)</script>"),
    "leaky": good('<img src="https://ann:hunter2@example.invalid/a.png?token=s3cr3t" alt="">'),
    "restless": good(style="h1 { animation: a 1s infinite } @keyframes a { to { color: red } }"),
    "resting": good(style="h1 { animation: a 1s } @keyframes a { from { color: red } }"),
    "ragged": good('<p>Second</p><p style="margin-top: 90px">Third</p>'),
    "motley": good(
        "".join(
            f'<div style="font: {20 + 2 * index}px {font}; color: {colour}">Word</div>'
            for index, (font, colour) in enumerate(
                zip(("serif", "monospace", "cursive", "fantasy"), ("red", "blue", "green", "purple"), strict=True)
            )
        )
    ),
}
DECK = """template: slide
size: instagram-story
slides: [{title: One, font: serif}, {title: Two, font: serif}, {title: Three, font: monospace}]
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("scored")
    files = {f"cards/{name}.html": html for name, html in PAGES.items()} | {
        "cards/deck.yaml": DECK,
        "cards/broken.yaml": "template: [",
        "templates/slide.html": '<h1 style="margin: 60px; font: 90px {{ font }}">{{ title }}</h1>',
    }
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    assert run_cardgate("render", cwd=root).code == 1
    return root / "out"


@pytest.fixture(scope="module")
def scored(out):
    return run_cardgate("score", "--format", "json", cwd=out.parent)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    root = tmp_path_factory.mktemp("small")
    (root / "good.html").write_text(good())
    assert run_cardgate("render", "good.html", cwd=root).code == 0
    return root / "out"


def marks(card):
    return {mark["criterion"]: mark for mark in card["criteria"]}


def test_the_starter_cards_each_score_85(cardgate):
    cardgate("init")
    cardgate("render")
    run = cardgate("score", "--format", "json")
    assert (run.code, run.report["ship_ready"]) == (0, True)
    assert min(card["composite"] for card in run.cards.values()) >= 85


def test_a_poor_card_passes_the_gate_and_scores_under_60(scored):
    card = scored.cards["poor/1@540x540"]
    assert (card["gate"], card["ship_ready"]) == ("pass", False)
    assert card["composite"] < 60
    assert scored.cards[CARD]["composite"] == 100


def test_fonts_that_an_earlier_card_loaded_do_not_count_against_the_next(cardgate, write):
    font = font_file("monospace")
    write("cards/a.ttf", font)
    write("cards/b.ttf", font)
    write("cards/fonts.css", "".join(f"@font-face {{ font-family: {name}; src: url({name}.ttf) }}" for name in "ab"))
    for name in "ab":
        write(f"cards/{name}.html", good("<link rel=stylesheet href=fonts.css>", f"h1 {{ font-family: {name} }}"))
    assert cardgate("render", "--jobs", "1").code == 0
    first, second = (marks(card)["asset-count"] for card in cardgate("score", "--format", "json").cards.values())
    assert first == second


def test_a_blank_card_earns_nothing(scored):
    card = scored.cards["blank/1@540x540"]
    assert (card["composite"], card["ship_ready"], card["blockers"]) == (0, False, ["visible-text"])


def test_a_high_score_does_not_outweigh_the_gate_or_a_blocker(scored):
    cut, noisy = scored.cards["cut/1@540x540"], scored.cards["noisy/1@540x540"]
    assert min(cut["composite"], noisy["composite"]) > 75
    assert (cut["gate"], cut["ship_ready"], bool(cut["gate_findings"])) == ("fail", False, True)
    assert (noisy["gate"], noisy["ship_ready"], noisy["blockers"]) == ("pass", False, ["console-errors"])
    assert (scored.code, scored.report["ship_ready"]) == (1, False)


def test_a_post_that_could_not_be_read_has_no_score(scored):
    card = scored.cards["broken"]
    assert card["composite"] is None
    assert {mark["status"] for mark in card["criteria"]} == {"unavailable"}


@pytest.mark.parametrize(
    ("card", "criterion", "score"),
    [
        (CARD, "settled-frame", None),
        ("resting/1@540x540", "settled-frame", 4),
        ("restless/1@540x540", "settled-frame", 2),
        ("ragged/1@540x540", "even-spacing", 0),
        ("poor/1@540x540", "even-spacing", 4),
        ("poor/1@540x540", "hierarchy", 0),
        ("poor/1@540x540", "word-count", 0),
        ("motley/1@540x540", "font-count", 1),
        ("motley/1@540x540", "colour-count", 3),
        ("motley/1@540x540", "type-scale", 4),
        ("deck/1@1080x1920", "sameness", 4),
        ("deck/3@1080x1920", "sameness", 2),
        ("deck/1@1080x1920", "safe-zone", 0),
        ("deck/1@1080x1920", "balance", 0),
    ],
)
def test_criteria(scored, card, criterion, score):
    mark = marks(scored.cards[card])[criterion]
    assert mark["score"] == score, mark


def test_the_output_is_redacted(scored):
    assert "example.invalid" in scored.stdout
    assert "hunter2" not in scored.stdout and "s3cr3t" not in scored.stdout


def test_it_writes_nothing_and_repeats_itself(out, scored):
    def contents():
        return {path: path.read_bytes() for path in out.parent.rglob("*") if path.is_file()}

    before = contents()
    assert run_cardgate("score", "--format", "json", cwd=out.parent).stdout == scored.stdout
    assert contents() == before


def test_text_names_the_fixes_and_their_hashes(out, scored):
    text, top = run_cardgate("score", cwd=out.parent).stdout, scored.report["top_issues"][0]
    assert f"1. {top['fix']}" in text and top["fix_hash"] in text


def test_a_changed_image_is_not_scored_on_the_stored_verdict(cardgate, write, tmp_path):
    write("cards/good.html", good())
    image = cardgate("render", "--format", "json").cards[CARD]["image"]
    (tmp_path / "out" / image).write_bytes(b"something else")
    run = cardgate("score", "--format", "json")
    assert (run.code, run.report["composite"], run.report["ship_ready"]) == (3, None, False)


def test_likeness_and_palette_come_from_the_gate(cardgate, write, small):
    write("cardgate.toml", '[brand.colors]\nink = "#000000"\npaper = "#ffffff"')
    write("cards/design.png", next(small.glob("images/good/*.png")).read_bytes())
    reference = '<meta name="card-reference" content="design.png">'
    write("cards/same.html", good(reference))
    write("cards/red.html", good(reference, "h1 { color: #c00 }"))
    write("cards/unapproved.html", good('<meta name="card-baseline" content="true">'))
    cardgate("render")
    assert cardgate("approve", "same/1@540x540", "--confirm").code == 0
    cards = cardgate("score", "--format", "json").cards
    same, red, unapproved = (marks(cards[f"{name}/1@540x540"]) for name in ("same", "red", "unapproved"))
    assert [same[name]["score"] for name in ("likeness", "palette", "approved-look")] == [4, 4, 4]
    assert [red[name]["score"] for name in ("likeness", "palette", "approved-look")] == [3, 3, None]
    assert unapproved["approved-look"]["status"] == "unavailable"


def test_a_loop_that_applies_the_top_fix_rises_and_stops_by_itself(cardgate, write):
    fixes = {
        "alt-text": ALT,
        "contrast": "<style>body { color: #111 }</style>",
        "body-text": "<style>p { font-size: 20px }</style>",
        "small-print": "<style>p { font-size: 20px }</style>",
        "focal-point": "<style>h1 { font-size: 60px }</style>",
        "balance": "<style>body { height: 90vh; display: grid; align-content: center }</style>",
        "margins": "<style>body { padding: 24px }</style>",
    }
    weak = page(
        "<h1>Open late</h1><p>The library stays open on Fridays.</p>",
        "body { color: #aaa } h1, p { font: 9px sans-serif } h1 { font-size: 10px }",
    )
    composites, options = [], []
    for iteration in range(1, 10):
        write("cards/weak.html", weak)
        cardgate("render")
        run = cardgate("score", "--format", "json", "--iteration", iteration, *options)
        composites.append(run.report["composite"])
        if run.report["loop"]["stop"]:
            break
        top = run.report["top_issues"][0]
        weak += fixes[top["criterion"]]
        options += ["--previous", write("last.json", run.stdout), "--attempted", top["fix_hash"]]
    assert run.report["loop"]["stop"], composites
    assert composites[-1] > composites[0] + 15
    assert run.report["loop"]["delta"] == round(composites[-1] - composites[-2], 2)


def test_past_the_cap_it_exits_4_unless_overrun_is_allowed(cardgate, small):
    assert cardgate("score", small, "--iteration", 5).code == 0
    assert cardgate("score", small, "--iteration", 6).code == 4
    assert cardgate("score", small, "--iteration", 6, "--allow-overrun").code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_previous_score_as_a_shell_saves_it(cardgate, write, small, encoding):
    last = write("last.json", json.dumps({"rubric_version": 1, "composite": 98.5}).encode(encoding))
    loop = cardgate("score", small, "--previous", last, "--format", "json").report["loop"]
    assert (loop["delta"], loop["no_progress"]) == (1.5, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--previous", "101"], "out of range"),
        (["--previous", "absent.json"], "could not be read"),
        (["--previous", "empty.json"], "is empty"),
        (["--previous", "other.json"], "is not a score"),
        (["--previous", "old.json"], "rubric 0"),
        (["--attempted", "contrast"], "is not a fix_hash"),
        ([], "cardgate render"),
    ],
)
def test_bad_arguments(cardgate, write, arguments, said):
    write("empty.json", "")
    write("other.json", "{}")
    write("old.json", '{"rubric_version": 0, "composite": 50}')
    run = cardgate("score", *arguments)
    assert (run.code, run.stdout) == (2, "")
    assert said in run.stderr


CUSTOM = """[score.criteria.terse]
dimension = "content"
measurement = "words"
limits = [7, 5, 4, 3]
anchors = ["an essay", "long", "fair", "short", "a slogan"]
fix = "Cut it to three words."
"""


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("[score.weights]\nbrand = 6", "sum to 101"),
        ("[score.weights]\naccessibility = 9\nbrand = 11", "acknowledge_low_accessibility"),
        ("[score.blocking]\ncontrst = false", 'no criterion "contrst"'),
        ('[score.pins]\nnode = "22"', 'no tool "node"'),
        (CUSTOM.replace('"words"', '"charm"'), 'no measurement "charm"'),
        (CUSTOM.replace("[7, 5,", "[5, 7,"), "out of order"),
        (CUSTOM.replace('"fair", ', ""), "length 5"),
        (CUSTOM.replace("terse", "contrast"), "built-in"),
    ],
)
def test_bad_config(cardgate, write, small, config, said):
    write("cardgate.toml", config)
    run = cardgate("score", small)
    assert (run.code, run.stdout) == (2, "")
    assert said in run.stderr and "cardgate.toml" in run.stderr


def test_config_is_applied_and_recorded(cardgate, write, small):
    write(
        "cardgate.toml",
        '[score]\nacknowledge_low_accessibility = true\nopinion_command = ["look", "--key", "s3cr3t"]\n'
        "weights = {accessibility = 5, content = 18}\nblocking = {terse = true}\n"
        f'pins = {{rubric = "1", browser = "1"}}\n{CUSTOM}',
    )
    run = cardgate("score", small, "--format", "json")
    score = run.report
    assert (score["composite"], score["blockers"]) == (92.94, ["terse"])  # (67 * 100 + 18 * 200 / 3) / 85
    assert score["config"]["weights"]["content"] == 18
    assert score["config"]["criteria"]["terse"]["blocking"]
    assert [tool["name"] for tool in score["tools"] if tool["drift"]] == ["browser"]
    assert "s3cr3t" not in run.stdout


def post_of(out, card):
    return next(post for post in read_manifest(out).posts if post.id == card.partition("/")[0])


def test_the_preview_gets_the_same_score_for_one_card(out, scored):
    project = Project.find(out.parent)
    for name in ("deck/3@1080x1920", "broken"):
        card = for_preview(project, out, post_of(out, name), name)
        assert (card.composite, card.opinion) == (scored.cards[name]["composite"], None)
    with pytest.raises(UnverifiedError, match="no card"):
        for_preview(project, out, post_of(out, "broken"), "absent/1@1x1")


@pytest.mark.parametrize(
    ("script", "words", "error"),
    [
        (
            "print(open(sys.argv[1], 'rb').read(4)[1:].decode(), input()[:8]); open(sys.argv[1], 'w')",
            "PNG Describe",
            "",
        ),
        ("sys.exit('no model, api_key=s3cr3t')", "", "exited with 1: no model, api_key=<redacted>"),
        ("import time; time.sleep(600)", "", "was stopped"),
        ("pass", "", "printed nothing"),
        (None, "", "could not be started"),
    ],
)
def test_a_second_opinion_changes_nothing(write, tmp_path, small, script, words, error):
    command = [sys.executable, "-c", f"import sys; {script}"] if script else ["./absent"]
    timeout = 0.2 if error == "was stopped" else 60
    write("cardgate.toml", f"[score]\nopinion_timeout = {timeout}\nopinion_command = {json.dumps(command)}")
    project = Project.find(tmp_path)
    card = for_preview(project, small, post_of(small, CARD), CARD)
    assert card.opinion.words == words and error in card.opinion.error
    after = for_preview(project, small, post_of(small, CARD), CARD, ask_opinion=False)
    assert (card.composite, card.gate, after.composite, after.gate, after.opinion) == (100, "pass", 100, "pass", None)
