import json

import pytest
from baseline_support import Site, findings, result

from cardgate.baselines.tokens import palette
from cardgate.measure.color import cie76, lab
from cardgate.model.errors import UnverifiedError

PRIMARY = '[brand.colors]\nprimary = "#1a56db"\n'
WHOLE = PRIMARY + 'paper = "white"\nink = "#111"\n'
RED = "#e11d48"
SVG = '<svg width="60" height="40" aria-hidden="true">{}</svg>'
BOX = '<div id="x" style="width: 40px; height: 20px; {}"></div>'

STRAYS = {
    "color": f'<p id="x" style="color: {RED}">Words</p>',
    "background-color": BOX.format("background: oklch(58.58% 0.222 17.58)"),
    "border-color": BOX.format(f"border: 2px solid {RED}"),
    "border-left-color": BOX.format(f"border-left: 2px solid {RED}"),
    "outline-color": BOX.format(f"outline: 2px solid {RED}"),
    "background-image stop 2": BOX.format(f"background: linear-gradient(#1a56db, {RED})"),
    "text-decoration-color": f'<p id="x" style="text-decoration: underline {RED}">Words</p>',
    "fill": SVG.format(f'<g fill="{RED}"><rect id="x" width="30" height="30"/></g>'),
    "stroke": SVG.format(f'<line id="x" x2="30" y1="9" y2="9" stroke="{RED}" stroke-width="4"/>'),
    "stop-color": SVG.format(
        f'<linearGradient id="g"><stop id="x" stop-color="{RED}"/></linearGradient>'
        '<rect width="30" height="30" fill="url(#g)"/>'
    ),
}
UNPAINTED = [
    BOX.format(f"color: {RED}; border: 0 solid {RED}; outline: 2px none {RED}; text-decoration-color: {RED}"),
    BOX.format(f"background: {RED}; visibility: hidden"),
    BOX.format(f"background: {RED}; opacity: 0"),
    BOX.format(f"background: {RED}; height: 0"),
    BOX.format(f"background: {RED}; position: absolute; left: 500px"),
    BOX.format(f"background: {RED}00; fill: {RED}"),
    SVG.format(f'<rect width="9" height="9" fill="{RED}" fill-opacity="0" stroke="{RED}" stroke-width="0"/>'),
    f'<div style="color: {RED}"><p style="color: #111">Words</p></div>',
    f'<p data-allow="brand" style="color: {RED}">A partner</p>',
]


@pytest.fixture
def site(tmp_path, cardgate, write):
    return Site(tmp_path, cardgate, write)


def brand_of(site, bodies):
    """The brand result and findings of a page for each body."""
    start = '<meta name="card-size" content="400x300"><body style="margin: 30px; color: #111; background: #fff">'
    for number, body in enumerate(bodies):
        site.write(f"cards/p{number}.html", f"{start}<h1>Title</h1>{body}")
    run = site.render()
    ids = [f"p{number}/1@400x300" for number in range(len(bodies))]
    return [(result(run, "brand", name), findings(run, "brand", name)) for name in ids]


def text(*colors):
    return [f'<p style="color: {color}">Words</p>' for color in colors]


def test_each_painted_property_is_held_to_the_palette(site):
    site.write("cardgate.toml", WHOLE)
    generated = f'<style>h1::after {{ content: ""; display: block; height: 4px; background: {RED} }}</style>'
    *others, (_, [after]) = brand_of(site, [*STRAYS.values(), generated])
    assert after["element"] == "h1::after"
    for name, (verdict, [finding]) in zip(STRAYS, others, strict=True):
        assert (verdict["outcome"], verdict["measurement"]) == ("fail", 1)
        assert finding["element"].endswith("#x")
        assert f'{name} {RED}, which is 88.4 from the nearest brand colour, "ink" #111111' in finding["message"]


def test_colours_that_paint_nothing_are_skipped(site):
    site.write("cardgate.toml", WHOLE)
    for verdict, _ in brand_of(site, UNPAINTED):
        assert (verdict["outcome"], verdict["control"], verdict["details"]["unevaluated"]) == ("pass", "fail", 0)


@pytest.mark.parametrize(
    ("config", "outcomes"),
    [
        (PRIMARY, "pass pass pass fail fail"),
        (WHOLE, "pass fail fail fail fail"),
        ("[brand]\nshades = true\n" + WHOLE, "pass pass pass fail fail"),
        ("[brand]\nshades = false\nmax_strays = 2\n" + PRIMARY, "pass fail fail fail fail"),
        ("[brand]\nmax_distance = 0\n" + WHOLE, "fail fail fail fail fail"),
        ("[brand]\nmax_strays = 1\n" + WHOLE, "pass pass pass pass pass"),
    ],
)
def test_distance_shades_and_budget(site, config, outcomes):
    site.write("cardgate.toml", config)
    almost, grey, darker, other_blue, purple = "#1b57dc", "#666666", "#0d2b6e", "#3b82f6", "#6d28d9"
    found = brand_of(site, text(almost, grey, darker, other_blue, purple))
    assert [verdict["outcome"] for verdict, _ in found] == outcomes.split()


def test_too_many_translucent_colours_are_unverified(site):
    site.write("cardgate.toml", WHOLE)
    many = "".join(text("#111c", "#111d", "#111e"))
    few, doubtful, faulty = (verdict for verdict, _ in brand_of(site, [*text("#111c"), many, many * 2 + text(RED)[0]]))
    assert (few["outcome"], few["details"]) == ("pass", {"evaluated": 2, "unevaluated": 1})
    assert "3 of its 5 painted colours" in doubtful["reason"]
    assert faulty["outcome"] == "fail"


def test_a_tokens_file_is_read_afresh_on_every_run(site):
    assert site.render().code == 0
    site.write("cardgate.toml", '[brand]\ntokens = "tokens.json"')
    site.write("tokens.json", '{"primary": "#1a56db"}')
    assert "not surveyed" in result(site.check(), "brand")["reason"]
    assert site.render().code == 0
    for content, code in {'{"primary": "#00aa00"}': 1, '{"primary": "#12"}': 3, "{": 3, "{}": 3}.items():
        site.write("tokens.json", content)
        assert site.render().code == code, content


@pytest.mark.parametrize("primary", ["#1a56db", "#ffd400", "#0b3d2e"])
def test_the_starter_passes_in_any_one_brand_colour_and_an_edit_fails(cardgate, tmp_path, write, primary):
    cardgate("init")
    write("cardgate.toml", f'[brand.colors]\nprimary = "{primary}"')
    run = cardgate("render", "--format", "json")
    assert {result(run, "brand", card)["outcome"] for card in run.cards} == {"pass"}
    quote = tmp_path / "templates/quote.html"
    quote.write_text(quote.read_text().replace("{% endblock %}", "blockquote { color: #c2185b }{% endblock %}", 1))
    assert "blockquote has color #c2185b" in cardgate("render", "cards/quote.yaml").stdout


@pytest.mark.parametrize(
    "document",
    [
        {"a": "#1a56db", "gap": "4px", "weight": "black"},
        ["#1A56DB"],
        {"a": "oklch(50.501% 0.21224 262.89)"},
        {"a": {"$type": "color", "$value": {"colorSpace": "hsl", "components": [221.3, 78.8, 48]}}},
        {"colors": {"a": "rgb(26, 86, 219)", "none": "transparent", "veil": "rgba(0, 0, 0, 0.5)"}},
        {"x": {"$type": "color", "a": {"$value": "#1a56db"}, "b": {"$value": "{x.a}"}}, "n": {"$value": 4}},
        {"a": {"$type": "color", "$value": {"colorSpace": "srgb", "components": [0.102, 0.337, 0.859]}}},
        {"a": {"$type": "color", "$value": {"colorSpace": "oklch", "components": [0, 0, 0], "hex": "#1a56db"}}},
        {"color": {"a": {"value": "rgba(26, 86, 219, 1)", "comment": "The blue"}}},
        {"colors": [{"name": "Teal", "hex": "#1a56db"}]},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_token_formats(document, encoding):
    assert list(palette({}, "tokens.json", json.dumps(document).encode(encoding)).values()) == [(26, 86, 219)]


@pytest.mark.parametrize("value", ["bleu", "rgb(30, 0)", "#12", 7])
def test_a_bad_token_is_named(value):
    with pytest.raises(UnverifiedError, match=r'"colors\.b" in tokens\.json'):
        palette({}, "tokens.json", json.dumps({"colors": {"a": "#fff", "b": value}}).encode())


def test_lab_matches_the_published_values_of_the_primaries():
    assert lab([255, 0, 0]) == pytest.approx([53.24, 80.09, 67.20], abs=0.01)
    assert lab([0, 0, 255]) == pytest.approx([32.30, 79.19, -107.86], abs=0.01)
    assert cie76(lab([0, 0, 0]), lab([255, 255, 255])) == pytest.approx(100)
