"""Finds what machines leave in copy, and tells it from honest uses of the same words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Leftover:
    start: int
    end: int
    what: str
    cure: str

    @property
    def is_markdown(self) -> bool:
        return self.what in (_MARKDOWN, FENCE)


FENCE = "a leftover Markdown code fence"
_MARKDOWN = "Markdown, which is printed as typed"
_FILL_IN = "Fill in the value that it stands for."
_ALWAYS = (
    (
        r"\{\{.{0,80}?\}\}|\{%.{0,80}?%\}|<%.{0,80}?%>|[$#]\{[\w.\[\] ]{1,60}\}|(?<![\w{])\{[a-z_][\w.]{2,40}\}|\{\{|"
        r"%\(\w+\)[sd]|(?<![\w%])%[sd]\b|\[\[\s*\w+\s*\]\]|%%?[A-Z]+_[A-Z_]+%|__[A-Z]+(?:_[A-Z]+)*__|\*\|[A-Z]+\|\*",
        "a template tag that was never filled",
        _FILL_IN,
    ),
    (
        r"\[object \w+\]|Invalid [Dd]ate(?!s)|<[\w.]+ object at 0x\w+>|<built-in (?:method|function) \w+|<(?:nil|NA)>|"
        r"\bNaT\b|[$€£¥]-?Infinity|\bInfinity ?%|\b\d+\.\d*(?:0{8,}|9{8,})\d\b",
        "what a program prints when a value is wrong",
        _FILL_IN,
    ),
    (
        r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!)|\b\d\.\d{3,}E\+\d\d\b",
        "a spreadsheet error",
        "Correct the cell.",
    ),
    (
        r"(?i:lorem ipsum(?! (?:is|was|has|and|in|from|with)\b)(?: dolor)?|dolor sit amet|consectetur adipiscing|"
        r"\[(?:\w+[ _]){0,3}(?:name|title|date|company|city|address|url|logo|headline|price|number|here)\]|"
        r"\[(?:insert|your|add|enter) [^\]]{2,40}\]|\b(?:title|headline|text|subtitle|caption) goes here\b|"
        r"^your (?:title|headline|text|name) here\s*$)|\bTODO:|\[(?:TODO|TK|PLACEHOLDER)\]",
        "placeholder copy",
        "Write the real words.",
    ),
    (
        r"&(?:amp|lt|gt|quot|apos|nbsp|[mn]dash|[lr][sd]quo|hellip|copy|reg|trade|euro|pound|middot|bull|times|deg|"
        r"[lr]arr|[lr]aquo|[a-zA-Z](?:acute|grave|uml|tilde|circ|cedil)|AMP|#\d{2,6}|#[xX][\da-fA-F]{2,5});|"
        r"</(?:[abipsu]|em|strong|span|div|mark|h[1-6]|[ou]l|li|su[bp]|small|font)>|<[bh]r ?/?>|<[a-z]+ [a-z-]+=[\"']|"
        r"_x00[01][\dA-F]_|\\u[\da-fA-F]{4}|"
        r"(?<=[\w.,!?])\\n(?=[A-Z\d\\ ]|$)|\w\\'\w",
        "escaped twice",
        "Give the plain character, and let the template escape it.",
    ),
    (
        r"(\*\*|~~)(?=[^\s*])[^*]{1,200}?(?<=\S)\1(?!\*)|(?<![^\s(])([*_])(?=\w)[^*_]{2,80}?(?<=\S)\2(?![^\s.,;:!?)])|"
        r"\[[^\]]{1,80}\]\((?:https?:|/)[^)]*\)|^#{2,6} \w+",
        _MARKDOWN,
        "Remove its marks.",
    ),
    (r"```\w*", FENCE, "Remove it, and any words that came with it."),
)
_PATTERNS = [(re.compile(pattern), what, cure) for pattern, what, cure in _ALWAYS]

# UTF-8 read as Windows-1252: a lead byte, then continuation bytes.
_TAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = re.compile(
    rf"\ufffd|â[€„†‡ˆ‰Šœ˜™š–—ž‚]{_TAIL}?|ðŸ|[à-ï]{_TAIL}{{2}}[à-ï]{_TAIL}|ï[»¿¸]{_TAIL}|(?:[Â-ß]{_TAIL}){{2}}|"
    rf"(?<![A-Z])[ÂÃ]{_TAIL}|[ÂÃ](?![”’»…—–®™]){_TAIL}|[ÂÃ]{_TAIL}(?=\w)|"
    rf"(?<=[a-z])[ÂÃÄÅ]{_TAIL}|(?<=[a-z])[ÂÃ](?= )|[ÄÅ]{_TAIL}(?=[a-z])|"
    r"‚Ä[ôúùìî¶]|(?<=\w)√[©®°≠≥∫±º∂§ß£]|"
    r"(?<!\w)[À-ÿ][à-ÿ]{2,}[ ,]+[À-ÿ][à-ÿ]{2,}(?!\w)"  # Cyrillic, Greek or Hebrew from an old code page
)
_EMPTY_VALUE = re.compile(r"undefined|(?<![A-Za-z])(?:NaN|None|null|NULL|nan)(?![a-z])")
_QUOTES = "\"'`“”‘’«»"
# What stands beside one of these words when a sentence uses it, or speaks of it.
_PROSE_BEFORE = re.compile(
    r"(?i)\b(?:is|was|are|were|be|been|an?|the|not|or|vs|still|has|have|why|second to|returns?|prints?|means?)\W$|"
    r"\b(?:leav\w+|left|remains?|stays?)\b[^.:·|]{0,40}$"
)
_PROSE_AFTER = re.compile(r"(?i)[ -](?:is|are|and|or|vs|but|means?|behaviou?r|values?|checks?|hypothesis|pointers?)\b")
_NAME_BEFORE = re.compile(r"(?i)\b(?:by|with|from|at|of|for|in|hello|hi|dear),? $")
_UNIT_AFTER = re.compile(r" (?:min\w*|[a-z]{2,}(?<![ashu])s|km|kg|people|off|ago)\b")
# "Allergens: None" is an answer, where "Guest: None" is a gap.
_MAY_BE_NONE = re.compile(r"(?i)(?:s|ed|\?)\W*$|fee|cost|experience|commitment|equipment|sugar|risk|deposit|catch")
_CODE = re.compile(r"\w\(.*\)|\w ?[=!]==? ?\S|=>|\w = \S|[;{]\s|^\s*(?:\$|>>>) |//\s|</?\w+>|\"\w+\": |\w+Error\b")


def looks_like_code(text: str) -> bool:
    return bool(_CODE.search(re.sub(r"\{\{.*?\}\}|&#?\w+;", "x", text)))


@dataclass(frozen=True)
class Setting:
    """What surrounds a paragraph, which changes what `null` or `None` is likely to mean in it."""

    label: str = ""  # the text beside or above it
    technical: bool = False  # the card shows code
    lists_answers: bool = False  # a quiz, a poll or a table
    language: str = ""


def find_leftovers(text: str, setting: Setting) -> Iterator[Leftover]:
    for pattern, what, cure in _PATTERNS:
        if (match := pattern.search(text)) and not _is_quoted(text, match):
            yield Leftover(*match.span(), what, cure)
    if not text.isascii() and (match := _MOJIBAKE.search(text)):
        yield Leftover(*match.span(), "text decoded with the wrong encoding (mojibake)", "Save its source as UTF-8.")
    matches = list(_EMPTY_VALUE.finditer(text))
    suspects = [each for each in matches if not _is_quoted(text, each) and not _is_prose(text, each, setting)]
    # A sentence that discusses one of these words is discussing the others in it.
    discussed = {each[0] for each in matches if each not in suspects} - {"None", "nan"}
    if suspects and not discussed - {suspects[0][0]}:
        yield Leftover(*suspects[0].span(), "what a program prints for a missing value", _FILL_IN)


def _is_quoted(text: str, match: re.Match[str]) -> bool:
    """Named in quotation marks, inside a sentence."""
    before, after = text[: match.start()], text[match.end() :].lstrip(",.")
    return (
        bool(before and after)
        and before[-1] in _QUOTES
        and after[0] in _QUOTES
        and len(text.split()) > len(match[0].split()) + 2
    )


def _is_prose(text: str, match: re.Match[str], setting: Setting) -> bool:
    word, before, after = match[0], text[: match.start()], text[match.end() :]
    if re.search(r"[$€£¥₹@#\d]$|\w/$", before) or re.match(r"[%°\d]|/\d|-NaN|px\b", after):
        return False
    led, followed = bool(re.search(r"\w[ -]$", before)), bool(re.match(r"[ -]\w", after))
    if not led and not followed:
        answer = setting.lists_answers and len(before.strip()) <= 2 and not after.strip()
        if word != "None":
            return answer and setting.technical
        return answer or bool(_MAY_BE_NONE.search(before or setting.label) or re.search(r"[?.]\s+$", before))
    if _NAME_BEFORE.search(before) and not _PROSE_AFTER.match(after) and setting.language in ("", "en"):
        return False
    if _PROSE_BEFORE.search(before) or _PROSE_AFTER.match(after) or (word == "NULL" and text.isupper()):
        return True
    if word == "None" and not led:
        return not _UNIT_AFTER.match(after)
    # Elsewhere these are words: zero, a grandmother, a bread.
    if word == "nan" or (word == "null" and (setting.language not in ("", "en") or (led and followed))):
        return True
    return setting.technical and len(text.split()) >= 4 and led
