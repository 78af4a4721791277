"""Reads the decks, and with them what an author means by the fields that no template prints: when, where and whether.

Such a field is never on the card, so the gate cannot see it. Ignored, it would send a post early.
"""

import datetime
import functools
import re

from msgspec import Struct
from msgspec.structs import replace

from cardgate import decks
from cardgate.checks.registry import ALLOWABLE, not_allowable
from cardgate.config import Named, Project
from cardgate.decks.drafts import column_name
from cardgate.model.cards import BadPost, Post, rewritten
from cardgate.model.dates import date_readings, read_time
from cardgate.model.errors import InputError, did_you_mean
from cardgate.model.markup import read_tags
from cardgate.render import Renderer, place_of

_APPROVAL_COLUMNS = ("status", "approved", "approval", "approve", "ready", "publish", "reviewed", "signed off", "go")
_DRAFT_COLUMNS = ("draft", "hold", "on hold", "skip", "do not post", "do not publish", "cancelled", "canceled")
_YES = (
    "yes",
    "y",
    "true",
    "1",
    "x",
    "ok",
    "✓",
    "✔",
    "✅",
    "approved",
    "ready",
    "ready to post",
    "publish",
    "scheduled",
    "final",
    "go",
)
_NO = ("no", "n", "false", "0", "")
# Words around a column's name that change nothing: "Post status", "Is approved", "Ready to publish".
_AROUND = re.compile(
    r"^(?:(?:is|post|card|review|approval|content|publish|publishing|client|ok|to) )+(?=\w)| (?:to|for) \w+$"
)
_NAMES_A_DATE = re.compile(r"\b(?:dat|dates?|datum|fecha|schedul\w*|when|due|publish(?:ed)? (?:at|on|day))\b")
_NAMES_A_TIME = re.compile(
    r"^(?:(?:publish|post|posting|send|schedul\w*) (?:time|hour|at)|times|hour|hora|heure|uhrzeit)$"
)
# A key that was indented too far, and became a line of the text above it.
_SWALLOWED = re.compile(r"\n[ \t]*(date|time|status|approved|Date(?=: *\d{4}-)):[ \t]*(\S.*)")
_ROUTING = re.compile(r"(?:card-)?(?:destinations(?:\[\d+\])?|captions?\..+)", re.IGNORECASE)
_ALLOWANCE = re.compile(r"allow(?:\.(.+?))?(?:\[\d+\])?")
_PAGE_SETTINGS = {
    f"card-{name}"
    for name in ("post", "date", "caption", "baseline", "alt", "reference", "size", "scale", "selector", "footer")
}


class _Unprinted(Struct, frozen=True):
    name: str
    words: str  # the name, as lower-case words
    value: str
    slide: int


def load_posts(project: Project, paths: Named, renderer: Renderer) -> list[Post | BadPost]:
    return with_intent(decks.load(project.sources(paths), project), project, renderer)


def with_intent(posts: list[Post | BadPost], project: Project, renderer: Renderer) -> list[Post | BadPost]:
    reader = _IntentReader(project, renderer)
    return [reader.read(post) if isinstance(post, Post) else post for post in posts]


class _IntentReader:
    def __init__(self, project: Project, renderer: Renderer) -> None:
        settings = project.config.publish
        self._destinations = {column_name(name): name for name in project.config.destination_tables}
        self._library, self._today = renderer.library, project.now().date()
        self._approvals = _phrases(*_APPROVAL_COLUMNS, *settings.approval_columns)
        self._drafts = _phrases(*_DRAFT_COLUMNS, *settings.draft_columns)
        self._yes, self._no = _phrases(*_YES, *settings.yes_words), _phrases(*_NO, *settings.no_words)

    def read(self, post: Post) -> Post | BadPost:
        try:
            fields = self._unprinted(post)
        except InputError:
            return post  # it has no template, and rendering will say so
        try:
            _refuse_swallowed_keys(post)
            routing = [each for each in fields if _ROUTING.fullmatch(each.name)]
            post, fields = self._routed(post, routing), [each for each in fields if each not in routing]
            allowances = [each for each in fields if _ALLOWANCE.fullmatch(each.name)]
            post, fields = _allowed(post, allowances), [each for each in fields if each not in allowances]
            times = [each for each in fields if each.words == "time"]
            approvals = [each for each in fields if _is_among(each, self._approvals | self._drafts)]
            post = replace(post, time=_time(post, [each for each in times if each.value]))
            for field in fields:
                if field.value and field not in times:
                    _refuse_misnamed(post, field)
        except InputError as error:
            return BadPost(post.id, post.source, str(error), post.date)
        understood = tuple(
            dict.fromkeys(re.split(r"[.\[]", each.name)[0] for each in (*times, *approvals, *routing, *allowances))
        )
        return replace(post, draft=self._unapproved(post, approvals) or post.draft, understood=understood)

    def _routed(self, post: Post, cells: list[_Unprinted]) -> Post:
        """With the destinations that it names, and their own captions."""
        captions: dict[str, str] = {}
        named: list[str] = []
        for cell in (each for each in cells if each.value):
            own = cell.name.partition(".")[2]
            if not own:
                named += [
                    self._destination(post, cell, typed) for typed in re.split(r"\s*[,;|\n]\s*", cell.value) if typed
                ]
            elif captions.setdefault(self._destination(post, cell, own), cell.value) != cell.value:
                raise InputError(f"{_about(post, cell)} differs from that of an earlier slide. Fill it in once.")
        return replace(post, captions=captions, destinations=tuple(dict.fromkeys(named)))

    def _destination(self, post: Post, cell: _Unprinted, typed: str) -> str:
        if name := self._destinations.get(column_name(typed)):
            return name
        names = self._destinations.values()
        raise InputError(
            f'{_about(post, cell)} names "{typed:.40}", which is not a destination.{did_you_mean(typed, names)} '
            f"Use one of: {', '.join(names)}."
        )

    def _unprinted(self, post: Post) -> list[_Unprinted]:
        if post.html is not None:
            return self._unknown_tags(post.html)
        printed, found = self._library.printed_names(post), []
        printed -= {"caption"}  # as a field, it only holds those of each destination
        for number, slide in enumerate(post.slides, 1):
            frame = {} if "frame.*" in printed else {f"frame.{name}": text for name, text in slide.frame.items()}
            for name in (slide.fields.keys() | frame.keys()) - printed:
                texts: dict[str, str] = {}
                rewritten(frame.get(name) or slide.fields.get(name, ""), name, texts.setdefault)
                found += [_Unprinted(path, _words(path), text.strip(), number) for path, text in texts.items()]
        return sorted(found, key=lambda each: (each.slide, each.name))

    def _unknown_tags(self, html: str) -> list[_Unprinted]:
        """Pages have dates of their own in other tags, which matter only if they are still to come."""
        tags = read_tags(html)
        unknown = {name: text for name, text in tags.meta.items() if name not in _PAGE_SETTINGS} | tags.odd_meta
        return [
            _Unprinted(name, _words(name.removeprefix("card")), text, 1)
            for name, text in unknown.items()
            if name.startswith("card") or any(date > self._today for date in date_readings(text).values())
        ]

    def _unapproved(self, post: Post, fields: list[_Unprinted]) -> str:
        """A post's first row may answer for the others."""
        for name in dict.fromkeys(each.name for each in fields):
            cells = [each for each in fields if each.name == name]
            is_draft_column = _is_among(cells[0], self._drafts)
            filled = [each for each in cells if each.value] or cells[:1]
            for cell in filled:
                # "approved?" is a question, and no yes.
                if "?" in cell.value or _words(cell.value) not in (self._no if is_draft_column else self._yes):
                    says = f'says "{" ".join(cell.value.split()):.60}"' if cell.value else "is empty"
                    cure = "Empty it, or write no" if is_draft_column else "Write yes there"
                    otherwise = "or rename it if it means something else"
                    return f"{_about(post, cell)} {says}. {cure} when the post may go, {otherwise}."
        return ""


def _allowed(post: Post, cells: list[_Unprinted]) -> Post:
    """`allow.title` names the checks that one slide's title is excused from. Nothing excuses a whole card."""
    slides = list(post.slides)
    for cell in (each for each in cells if each.value):
        field = re.sub(r"\[\d+\]$", "", cell.name).partition(".")[2]
        checks = tuple(re.findall(r"[^\s,;]+", cell.value.lower()))
        if not field:
            if set(checks) <= {*ALLOWABLE}:
                cure = f"Name the field too: `allow: {{title: {checks[0]}}}`, or in a sheet a column `allow.title`."
                raise InputError(f"{_about(post, cell)} does not say which words are excused. {cure}")
            continue
        if unknown := next((check for check in checks if check not in ALLOWABLE), None):
            raise InputError(f"{_about(post, cell)} {not_allowable(unknown)}")
        slide = slides[cell.slide - 1]
        slides[cell.slide - 1] = replace(slide, allow=slide.allow | {field: (*slide.allow.get(field, ()), *checks)})
    return replace(post, slides=tuple(slides))


def _time(post: Post, cells: list[_Unprinted]) -> datetime.time | None:
    # A spreadsheet puts midnight after a date that has no time.
    chosen = post.time if post.time and (post.time.tzinfo or post.time != datetime.time()) else None
    for cell in cells:
        if not (time := read_time(cell.value)):
            cure = "Write it like 21:00, 9pm or 21:00+01:00, or rename it if it is not when to publish."
            raise InputError(f'{_about(post, cell)} is "{cell.value:.60}", which is not a time of day. {cure}')
        if chosen and chosen != time:
            raise InputError(
                f'{_about(post, cell)} is "{cell.value}", but the post is also set for {chosen:%H:%M}. Keep one.'
            )
        if not post.date and not post.draft:
            raise InputError(
                f"{_about(post, cell)} gives a time, but the post has no date. Give it one, or remove the time."
            )
        chosen = time
    return chosen


def _refuse_misnamed(post: Post, field: _Unprinted) -> None:
    if not post.date and not post.now and _is_date(field):
        cure = "Move it out of `slides`" if field.name == "date" else "Rename it to `date`"
        cure = 'Write it as <meta name="card-date" content="...">' if post.html is not None else cure
        raise InputError(
            f'{_about(post, field)} looks like a date ("{field.value:.60}") that is never printed, and the post has no '
            f"date, so it would be published now. {cure}, or remove it."
        )
    if not post.time and _NAMES_A_TIME.match(field.words) and read_time(field.value):
        raise InputError(
            f'{_about(post, field)} holds a time ("{field.value}") that is never printed, and the post would go before '
            "it. Rename it to `time`, or remove it."
        )


def _is_date(field: _Unprinted) -> bool:
    if _NAMES_A_DATE.search(field.words):
        return True
    # Bare numbers are more often a postcode, a price or a version.
    if re.fullmatch(r"\d+(?:[.,]\d+)?", field.value):
        return False
    return bool(date_readings(field.value) or date_readings(f"{field.value} 2000"))  # a leap year, for "29 Feb"


def _refuse_swallowed_keys(post: Post) -> None:
    for slide in post.slides:
        texts = {"caption": post.caption, "alt": slide.alt}
        for name, field in slide.fields.items():
            rewritten(field, name, texts.setdefault)
        for name, text in texts.items():
            for key, value in _SWALLOWED.findall(text):
                if _is_setting(post, key.lower(), value):
                    raise InputError(
                        f'{place_of(post)}: "{key}: {value:.40}" is a line of the {name}, so it does not say when to '
                        f"publish. Indent it as far as `{name}`, or reword it if it is meant to be printed."
                    )


def _is_setting(post: Post, key: str, value: str) -> bool:
    if key == "date":
        return not post.date and not post.now and any(map(str.isdigit, value))
    return not post.time and bool(read_time(value)) if key == "time" else len(value.split()) < 5


def _about(post: Post, field: _Unprinted) -> str:
    kind = "tag" if post.html is not None else "field" if post.slides[0].row is None else "column"
    return f'{place_of(post, field.slide)}: the {kind} "{field.name}"'


def _is_among(field: _Unprinted, names: frozenset[str]) -> bool:
    return field.words in names or _AROUND.sub("", field.words) in names


def _phrases(*texts: str) -> frozenset[str]:
    return frozenset(map(_words, texts))


@functools.lru_cache(1024)
def _words(text: str) -> str:
    """`publishDate`, `Publish_date?` and `publish.date` are all "publish date"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_.:!?\ufe0f]", " ", text)
    return " ".join(spaced.casefold().split())
