"""`--format markdown`, read back with a CommonMark parser."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from page_support import LONG, make_project

from cardgate.gate import conclude
from cardgate.model.results import Allowance, CardResult, Finding, SignOff, StepResult
from cardgate.report.markdown import markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def card(verdict="fail", findings=(), **more):
    return CardResult("a/1@9x9", "a.yaml", "a.png", verdict, findings, (), "a", viewport="9x9", **more)


def test_one_block_for_each_rejected_card_and_size(tmp_path, cardgate):
    deck = f'template: plain\nsize: [600x400, 500x400, 1600x400]\nslides: [{{title: Short}}, {{title: "{LONG}"}}]'
    make_project(tmp_path, {"cards/launch.yaml": deck, "cards/typo.yaml": "slides: [oops"})
    run = cardgate("render", "--format", "markdown")
    assert run.code == 1
    assert "| 7 | 4 | 3 | 0 |" in run.stdout
    assert PARSER.render(run.stdout).count("<table>") == 2
    blocks = dict(re.findall(r"^### `(.*)`\n\n((?:- .*\n)+)", run.stdout, re.MULTILINE))
    assert list(blocks) == ["launch/2@600x400", "launch/2@500x400", "typo"]
    viewport, screenshot, result, observed = blocks["launch/2@600x400"].splitlines()
    assert (viewport, result) == ("- Viewport: 600x400", "- Result: FAIL")
    assert screenshot == "- Screenshot: `images/launch/02-600x400.png`"
    assert observed.startswith("- Observed: In `h1` of cards/launch.yaml slide 2, title, 600x400: ")
    assert "before Friday" in observed
    assert re.search(r"The clipped check measured 100% of a glyph, and needs at most \d+% of a glyph\.", observed)
    for block in blocks.values():
        assert 2 <= len(re.findall(r"\.\s", block)) <= 4
    assert cardgate("check", "--format", "markdown").stdout == run.stdout


def test_no_cards_is_said_to_be_unverified(cardgate):
    run = cardgate("render", "--format", "markdown")
    assert run.stdout.startswith("## cardgate: UNVERIFIED")
    assert "There are no cards" in run.stdout


def test_steps_sign_offs_and_allowances_are_listed_for_a_card_that_passed():
    passed = card(
        "pass",
        steps=(StepResult("click", "Join", True, 'Clicked the button "Join".', "step-1.png"),),
        sign_off=SignOff("0" * 64, "Seen on a phone", "sam"),
        allowances=(Allowance("overlap", "h1", "markup"),),
    )
    text = markdown(conclude([passed]))
    assert "#### Step 1: click `Join`\n\n- Viewport: 9x9\n- Screenshot: `step-1.png`\n- Result: PASS\n" in text
    assert '- Observed: Clicked the button "Join". Step 1 of 1 was carried out.' in text
    assert "Signed off by sam: Seen on a phone" in text
    assert "- `overlap` on `h1`" in text


PIECES = [*"`*_~[]()<>|\\!#-+=& \n", "a", "12.", "@team", "#12", "&amp;", "<b>", "http://example.com", ":tada:"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
def test_card_text_never_becomes_markup_a_link_or_a_mention(words):
    def parsed(text):
        findings = (Finding("x", "P2", "First."), Finding("x", "P2", text))
        return PARSER.parse(markdown(conclude([card(findings=findings)], notes=[text])))

    tokens = parsed(words)
    assert [token.type for token in tokens] == [token.type for token in parsed("plain")]
    parts = [token for token in tokens if token.type == "inline"][-1].children
    assert {part.type for part in parts} <= {"text", "code_inline"}
    assert "".join(part.content for part in parts).split() == words.split()
    assert not re.search(r"@|://|#\d|:tada:", "".join(part.content for part in parts if part.type == "text"))
