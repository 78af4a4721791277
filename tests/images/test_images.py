"""`check` on images from other tools."""

import shutil

import numpy as np
import pytest
from command import run_cardgate
from PIL import Image
from sample_cards import LONG, TITLE, page

pytestmark = pytest.mark.xdist_group("images")

GRADIENT = "body{background:linear-gradient(160deg,#124,#84c);color:#fff}"
BARS = "<div class=a style='inset:0 auto 0 0;width:14px;background:#fd0'></div><hr class=a style='left:0;right:0;top:250px'>"
STRIPES = "<div class=a style='inset:0 0 auto;height:30px;background:repeating-linear-gradient(45deg,#fd0 0 14px,#0000 14px 34px)'></div>"
FOOTER = "<footer>{} · example.com <span style='margin-left:120px'>{}/4</span></footer>"
CARDS = {
    "good": page(TITLE + BARS, GRADIENT),
    "edge": page(f"<h1 style='white-space:nowrap'>{LONG}</h1>", GRADIENT),
    "blank": page("", GRADIENT),
    "sliced": page(f"<p style='font-size:26px;line-height:40px;height:62px;overflow:hidden'>{LONG} {LONG}</p>"),
    "faint": page("<h1 style='color:#e4e4e4'>Bread every morning</h1><p>Since 1990 on Mill Lane</p>"),
    "boxes": page("<h1 style='font-family:Liberation Sans'>Bread \U00010fff\U00010fff daily</h1>"),
    "stripes": page(TITLE + STRIPES, GRADIENT),
    "band": page(TITLE + "<div class=a style='inset:auto 0 0;height:60px;background:#fd0'></div>", GRADIENT),
    "tinted": page("<h1>Third here</h1>" + FOOTER.format("555-0100", 3), "body{background:#124;color:#fff}"),
    **{
        f"slide{number}": page(f"<h1>{title}</h1>" + FOOTER.format(phone, number))
        for number, (title, phone) in enumerate(
            [
                ("First one", "555-0100"),
                ("And second", "555-0100"),
                ("Third here", "555-0100"),
                ("The last", "555-0180"),
            ],
            1,
        )
    },
}


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    root = tmp_path_factory.mktemp("shots")
    for name, html in CARDS.items():
        (root / f"{name}.html").write_text(html)
    cards = run_cardgate("render", ".", "--format", "json", cwd=root).report["cards"]
    return {card["post"]: Image.open(root / "out" / card["image"]) for card in cards}


@pytest.fixture
def judge(cardgate, tmp_path):
    def judge(*images, suffix="png", options=()):
        for number, image in enumerate(images):
            image.save(tmp_path / f"{number}.{suffix}", quality=90)
        report = cardgate("check", ".", "--format", "json", *options).report
        assert "pixels alone" in report["notes"][0]
        return [(card["verdict"], *(each["check"] for each in card["findings"][:1])) for card in report["cards"]]

    return judge


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp"])
def test_bars_rules_and_gradients_pass_but_cut_text_and_blanks_fail(shots, judge, suffix):
    assert judge(shots["good"], shots["edge"], shots["blank"], suffix=suffix) == [
        ("pass",),
        ("fail", "margins"),
        ("fail", "blank"),
    ]


def test_the_expected_size(shots, judge):
    assert judge(shots["good"], shots["good"].crop((0, 0, 600, 399)), options=("--size", "600x400")) == [
        ("pass",),
        ("fail", "size"),
    ]


def test_a_blank_or_stretched_strip_where_the_bottom_was_lost(shots, judge):
    blank, stretched = np.array(shots["good"]), np.array(shots["slide1"])
    blank[-56:] = 255
    stretched[359:] = stretched[358]
    verdicts = judge(Image.fromarray(blank), Image.fromarray(stretched))
    assert verdicts[0] == ("fail", "strip")
    assert verdicts[1][0] == "fail"


def test_one_wrong_digit_among_siblings(shots, judge):
    assert judge(*(shots[f"slide{number}"] for number in (1, 2, 3, 4))) == [("pass",)] * 3 + [("fail", "footer-match")]


def test_ink_that_cannot_be_told_from_a_photo_is_unverified(judge):
    grain = np.random.default_rng(1).integers(0, 256, (100, 150, 3), np.uint8)
    assert judge(Image.fromarray(grain).resize((600, 400), Image.Resampling.BICUBIC))[0][0] == "unverified"


def test_corrupt_files_and_bombs_are_unverified(cardgate, write, tmp_path):
    write("corrupt.png", b"\x89PNG nothing more")
    Image.new("1", (20_000, 20_000)).save(tmp_path / "bomb.png")
    run = cardgate("check", ".")
    assert (run.code, "16 megapixels" in run.stdout, "corrupt" in run.stdout) == (3, True, True)


@pytest.mark.parametrize(("card", "check"), [("sliced", "clipped"), ("faint", "contrast"), ("boxes", "glyphs")])
def test_what_pixels_do_show_is_caught(shots, judge, card, check):
    assert judge(shots[card]) == [("fail", check)]


def test_ornaments_at_an_edge_and_a_plain_lower_band_pass(shots, judge):
    assert judge(shots["stripes"], shots["band"]) == [("pass",)] * 2


def test_the_same_footer_on_another_background_passes(shots, judge):
    assert judge(shots["slide1"], shots["slide2"], shots["slide3"], shots["tinted"]) == [("pass",)] * 4


def test_a_file_over_the_presets_byte_limit(shots, cardgate, write, tmp_path):
    write("cardgate.toml", "[presets.tiny]\nsize = '600x400'\nmax_bytes = 2000")
    shots["good"].save(tmp_path / "good.png")
    [card] = cardgate("check", "good.png", "--size", "tiny", "--format", "json").report["cards"]
    assert [finding["check"] for finding in card["findings"]] == ["platform"]


def test_no_starter_card_fails_as_a_bare_image(cardgate, tmp_path):
    cardgate("init")
    cardgate("render")
    shutil.copytree(tmp_path / "out/images", tmp_path / "bare")
    verdicts = [card["verdict"] for card in cardgate("check", "bare", "--format", "json").report["cards"]]
    assert (len(verdicts) > 5, "fail" in verdicts) == (True, False)
