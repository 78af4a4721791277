"""Sizes, presets and selectors."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from cardgate.config import Project
from cardgate.model.cards import Page, Post, Size, Slide, Target
from cardgate.model.errors import InputError, UsageError
from cardgate.render import Renderer

OWN = '<meta name="card-size" content="800x600">'


def pages(root: Path, html: str, *sizes: str, config: str = "", slides: int = 1, **fallbacks: str) -> list[Page]:
    (root / "cardgate.toml").write_text(config)
    post = Post("a", "cards/a.html", root / "cards/a.html", root, (Slide(),) * slides, html=html, sizes=sizes)
    return Renderer(Project.find(root), **fallbacks).pages(post)


@pytest.mark.parametrize(
    ("html", "sizes", "expected"),
    [
        (OWN, ["1080 x 1350", "OG", "Instagram_Story"], ["1080x1350", "1200x630", "1080x1920"]),
        (OWN, [], ["800x600"]),
        ("<META content='og, 5x5@2x' NAME=Card-Size />", [], ["1200x630", "5x5@2x"]),
        (f"<!-- {OWN} --><script>'{OWN}'</script>", [], ["100x100"]),
        (f'{OWN}<meta name="card-scale" content="2">', [], ["800x600@2x"]),
        ('<meta name="card-scale" content="2">', ["5x5@3x", "x", "og@1x"], ["5x5@3x", "1200x675@2x", "1200x630"]),
        (OWN, ["bluesky"], ["800x600"]),
        (OWN, ["bluesky", "1200x630"], ["1200x630"]),
        (OWN, ["800x600", "800X600"], ["800x600"]),
    ],
)
def test_the_posts_size_then_the_pages_then_the_fallback(
    tmp_path: Path, html: str, sizes: list[str], expected: list[str]
) -> None:
    assert [str(page.card.size) for page in pages(tmp_path, html, *sizes, size="100x100")] == expected


@pytest.mark.parametrize(
    ("html", "sizes", "words"),
    [
        ("<p>", [], "no size is stated"),
        ("<p>", ["bluesky"], "no size is stated"),
        ("<p>", ["instagran"], 'Did you mean "instagram"'),
        ("<p>", ["1080"], "not a size"),
        ("<p>", ["3000x3000@2x"], "16 megapixels"),
        ("<p>", ["og@4x"], "Use 1, 2 or 3"),
        (f'{OWN}<meta name="card-scale" content="1.5">', [], "Use 1, 2 or 3"),
    ],
)
def test_a_bad_size_is_refused(tmp_path: Path, html: str, sizes: list[str], words: str) -> None:
    with pytest.raises(InputError, match=f"^cards/a.html: .*{words}"):
        pages(tmp_path, html, *sizes)


def test_presets_of_one_size_share_a_card_with_the_stricter_limits(tmp_path: Path) -> None:
    first, _ = pages(tmp_path, OWN, "instagram", "1080x1350", "linkedin-carousel", "bluesky", slides=2)
    target = first.card.target
    assert [(each.name, each.caption) for each in target.texts] == [
        ("instagram", 2200),
        ("linkedin-carousel", 3000),
        ("bluesky", 300),
    ]
    assert replace(target, texts=()) == Target(
        "instagram, linkedin-carousel, bluesky", "jpeg", True, 2_000_000, 0.8, 1.91, 4, None, (0, 34, 0, 34)
    )


def test_presets_with_no_format_in_common_are_refused(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="share no file format"):
        pages(tmp_path, OWN, "instagram", "mine", config='[presets.mine]\nsize = "1080x1350"\nformat = "png"')


def test_the_configs_format_holds_unless_the_platform_refuses_it(tmp_path: Path) -> None:
    found = pages(tmp_path, OWN, "og", "pinterest", "instagram", "5x5", config='format = "webp"')
    assert [page.card.target.format for page in found] == ["webp", "png", "jpeg", "webp"]


def test_only_a_carousel_becomes_a_pdf(tmp_path: Path) -> None:
    assert [pages(tmp_path, OWN, "linkedin", slides=count)[0].card.target.pdf for count in (1, 2)] == [False, True]


def test_a_preset_is_changed_key_by_key(tmp_path: Path) -> None:
    config = "[presets.Instagram]\nmax_slides = 20\nsafe_zone = [1, 2, 3, 4]"
    target = pages(tmp_path, OWN, "instagram@2x", config=config)[0].card.target
    assert (target.max_slides, target.max_bytes, target.safe_zone) == (20, 8_000_000, (2, 4, 6, 8))


def test_a_preset_with_a_bad_size_is_a_config_error(tmp_path: Path) -> None:
    with pytest.raises(UsageError, match="not a size"):
        pages(tmp_path, OWN, config='[presets.mine]\nsize = "big"')


def test_the_pages_selector_then_the_configs_then_the_fallback(tmp_path: Path) -> None:
    meta, config = '<meta name="card-selector" content="a > b">', '[templates.a]\nselector = ".config"'
    assert pages(tmp_path, meta, config=config, selector=".flag")[0].selector == "a > b"
    assert pages(tmp_path, "", config=config, selector=".flag")[0].selector == ".config"
    (page,) = pages(tmp_path, "", selector=".flag")
    assert (page.selector, page.sized, page.card.size, page.card.template) == (".flag", False, Size(1920, 1920), "a")
    assert (page.folders, page.roots) == ((tmp_path / "cards",), (tmp_path,))
    assert pages(tmp_path, OWN, selector=".flag")[0].sized
