"""The font that finds missing glyphs is embedded in a page script. This is its source."""

import base64
import io
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import cardgate.capture


def build_probe_font():
    em = 100
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in [(0, 100 * em), (em, 100 * em), (em, 0)]:
        pen.lineTo(point)
    pen.closePath()
    font = FontBuilder(em, isTTF=True)
    font.setupGlyphOrder([".notdef", "unused"])
    font.setupCharacterMap({0xFDD0: "unused"})  # a noncharacter, since a font must map something
    font.setupGlyf({".notdef": pen.glyph(), "unused": TTGlyphPen(None).glyph()})
    font.setupHorizontalMetrics({".notdef": (em, 0), "unused": (em, 0)})
    font.setupHorizontalHeader(ascent=80, descent=-20)
    font.setupNameTable({"familyName": "p", "styleName": "r"}, mac=False)
    font.setupOS2()
    font.setupPost(keepGlyphNames=False)
    font.updateHead(created=3_000_000_000, modified=3_000_000_000)
    font.font.recalcTimestamp = False
    data = io.BytesIO()
    font.save(data)
    return base64.b64encode(data.getvalue()).decode()


def test_the_embedded_font_is_the_one_built_here():
    assert build_probe_font() in (Path(cardgate.capture.__file__).parent / "page" / "fonts.js").read_text()
