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


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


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
        r"</(?:b|i|p|a|em|strong|span|div|mark|h[1-6])>|<br ?/?>|\\u[\da-fA-F]{4}|"
        r"(?<=[\w.,!?])\\n(?=[A-Z\d\\ ]|$)|\w\\'\w",
        "escaped twice",
        "Give the plain character, and let the template escape it.",
    ),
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
_BEFORE_IN_PROSE = _words(
    "is isn't isn’t was are were be been being a an the as not returns return returned left leave leaves remains "
    "remain stays stay vs versus or nor means mean about still get gets got equals called why becomes than "
    "word value say says said print prints printed shows have has had bar almost absolutely exactly precisely"
)
_AFTER_IN_PROSE = _words(
    "is isn't isn’t was are were means vs versus or and behaviour behavior variable variables value values reference "
    "pointer pointers check checks safety hypothesis result results term terms territory role roles goals scope error "
    "errors but does doesn't equals type"
)
_AFTER_NONE = _words(
    "of the other so shall will would can could have has had needed required taken left whatsoever at too more "
    "necessary yet found for in to this that like compare matter matters"
)
_COUNTED = _words(
    "min mins minute minutes hour hours day days week weeks month months year years seconds km kg miles steps people "
    "followers views likes comments reviews stars votes items points seats tickets spots ago off"
)
# "Allergens: None" is an answer, where "Guest: None" is a gap.
_MAY_BE_NONE = re.compile(
    r"allerg|fee|cost|charge|experience|prerequisite|requir|contract|commitment|limit|\bads?\b|equipment|sugar|"
    r"caffeine|depend|risk|side effect|deposit|minimum|catch|excuse|regret|additive|preserv|setup|track|dress code|"
    r"rain|wind|delay|injur|restrict|warning|alert|change|downtime|incident|issue|gluten|dairy|nuts|support|"
    r"\b(?:made|given|taken|found|lost|left|won|spent|needed|used|added|missed|harmed|sent|filed|reported)\W*$|\?\s*$",
    re.IGNORECASE,
)
_ABOUT_CODE = re.compile(
    r"\b(?:javascript|typescript|python|sql|json|java|rust|kotlin|pandas|numpy|js|api|compiler|debug\w*|programm\w+|"
    r"developers?|variables?|functions?|bugs?)\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"\w\(.*\)|\w ?[=!]==? ?\S|=>|\w = \S|[;{]\s|^\s*(?:\$|>>>) |//\s|</?\w+>|\"\w+\": |\w+Error\b")


def looks_like_code(text: str) -> bool:
    return bool(_CODE.search(re.sub(r"\{\{.*?\}\}|&#?\w+;", "x", text)))


@dataclass(frozen=True)
class Topic:
    """What the card as a whole is about, which changes what `null` or `None` is likely to mean on it."""

    technical: bool = False
    asks: bool = False  # a quiz or a poll, whose answers stand alone

    @classmethod
    def of(cls, text: str, *, shows_code: bool) -> "Topic":
        return cls(shows_code or bool(_ABOUT_CODE.search(text)), "?" in text)


def find_leftovers(text: str, label: str, topic: Topic, *, cell: bool = False) -> Iterator[Leftover]:
    """`text` is one paragraph and `label` the one before it."""
    for pattern, what, cure in _PATTERNS:
        if (match := pattern.search(text)) and not _is_quoted(text, match):
            yield Leftover(*match.span(), what, cure)
    if not text.isascii() and (match := _MOJIBAKE.search(text)):
        yield Leftover(*match.span(), "text decoded with the wrong encoding (mojibake)", "Save its source as UTF-8.")
    matches = list(_EMPTY_VALUE.finditer(text))
    suspects = [
        each for each in matches if not _is_quoted(text, each) and not _is_prose(text, each, label, topic, cell)
    ]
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


def _is_prose(text: str, match: re.Match[str], label: str, topic: Topic, cell: bool) -> bool:
    word, before, after = match[0], text[: match.start()], text[match.end() :]
    if re.search(r"[$€£¥₹@#\d]$|\w/$", before) or re.match(r"[%°\d]|/\d|-NaN|px\b", after):
        return False
    previous = (re.findall(r"([\w'’]+)[ -]$", before) or [""])[0]
    following = (re.findall(r"^[ -]([\w'’]+)", after) or [""])[0]
    if word == "nan":  # also a grandmother, a bread, and Scots Gaelic
        return bool(previous or following) and not re.fullmatch(r"(?i:by|with|from|at)", previous)
    if following.lower() in _COUNTED:
        return False
    if word == "undefined" and re.search(
        r"(?i)\b(?:leav(?:e|es|ing)|left|remains?|stays?|keeps?)\b[^.:·|]{0,40}$", before
    ):
        return True
    if previous.lower() in _BEFORE_IN_PROSE or following.lower() in _AFTER_IN_PROSE:
        return True
    if word == "None":
        second_to = before.lower().endswith("second to ")
        opens_sentence = not previous and (following[:1].isupper() or bool(re.search(r"[?.]\s+$", before)))
        offered = topic.asks and len(before.strip()) <= 2 and not after.strip()
        answer = offered or (not previous and not following and (cell or bool(_MAY_BE_NONE.search(before or label))))
        if second_to or opens_sentence or answer or following.lower() in _AFTER_NONE:
            return True
    if word == "NULL" and text.isupper() and (previous or following):
        return True
    sentence = len(text.split()) >= 4 and not before.rstrip().endswith((":", "·", "•", "|"))
    if topic.technical and topic.asks and len(before.strip()) <= 2 and not after.strip():
        return True
    return topic.technical and sentence and previous.lower() not in ("by", "hello", "hi", "dear")
