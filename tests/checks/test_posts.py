"""Checks that need a card's data or its siblings."""

import pytest
from sample_cards import LONG, page

DECK = """template: t
frame: {badge: NEW, footer: 555-0100}
slides: [{title: One}, {title: Two}, {title: Three%s}]
"""
FOOTER = "<footer>{{ frame.footer }} · <span>{{ slide.number }} / {{ slide.count }}</span></footer>"


@pytest.fixture
def post(cardgate, write):
    def post(body, head="", deck=DECK % "", config=""):
        write("cardgate.toml", config)
        write("templates/t.html", page("<h1>{{ title }}</h1>" + body, head=head))
        write("cards/a.yaml", deck)
        cards = cardgate("render", "--format", "json").report["cards"]
        return [{each["check"]: each for each in card["findings"] if each["priority"] != "P3"} for card in cards]

    return post


def on_last(html, otherwise=""):
    return "{% if slide.number == 3 %}" + html + "{% else %}" + otherwise + "{% endif %}"


def test_footers_match_though_their_slide_numbers_differ(post):
    assert post(FOOTER) == [{}, {}, {}]


def test_one_wrong_digit_fails_that_slide(post):
    first, second, third = post(on_last("<footer>555-0108</footer>", "<footer>555-0100</footer>"))
    assert (first, second) == ({}, {})
    assert '"555-0108" differs' in third["footer-match"]["message"]


def test_a_footer_in_another_style_fails(post):
    assert (
        "shaped unlike" in post(FOOTER + on_last("<style>footer{font-size:30px}</style>"))[2]["footer-match"]["message"]
    )


def test_other_footer_data_may_give_another_footer(post):
    assert post(FOOTER, deck=DECK % ", frame: {footer: 555-0199}") == [{}, {}, {}]


def test_a_slide_without_the_footer_fails_unless_it_opts_out(post):
    assert [set(each) for each in post(on_last("", FOOTER))] == [set(), set(), {"footer-match"}]
    assert post(on_last("", FOOTER), head=on_last('<meta name="card-footer" content="none">')) == [{}, {}, {}]


def test_a_printed_frame_value_must_be_visible(post):
    assert post("<p hidden>{{ frame.badge }}</p>")[0]["frame-text"]["field"] == "frame.badge"


def test_invisible_data_fails(post):
    assert post("<p style='visibility:hidden'>{{ frame.footer }}</p>")[0]["hidden"]["field"] == "frame.footer"


def test_data_is_never_decoration(post):
    ghost = "<p class=a style='top:100px;font-size:150px;opacity:.05'>%s</p>"
    assert post(ghost % "NEW") == [{}, {}, {}]
    assert post(ghost % "{{ frame.badge }}")[0]["contrast"]["field"] == "frame.badge"


def test_the_config_allows_one_check_on_one_selector(post):
    cut = "<p class=%s style='white-space:nowrap;overflow:hidden;text-overflow:ellipsis'>" + LONG + "</p>"
    config = '[templates.t]\nallow = [{check = "truncated", selector = ".summary"}]'
    assert post(cut % "summary", config=config) == [{}, {}, {}]
    assert set(post(cut % "other", config=config)[0]) == {"truncated"}


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("max_slides = 2", "3 slides"),
        ("max_bytes = 100", "bytes"),
        ("max_caption = 3", "caption"),
        ("max_ratio = 1.0", "1.5"),
    ],
)
def test_a_platforms_hard_limits_fail_the_post(post, limit, words):
    findings = post(
        "", deck=DECK % "" + "size: mine\ncaption: Hello\n", config=f'[presets.mine]\nsize = "600x400"\n{limit}'
    )
    assert words in findings[0]["platform"]["message"]
