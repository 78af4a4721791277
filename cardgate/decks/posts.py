"""A draft in, a post out: what the known keys mean, in every format."""

import datetime
import re
from contextlib import suppress

from cardgate.config import CONFIG_FILE
from cardgate.decks.dates import DateReader
from cardgate.decks.drafts import SLIDE_KEYS, Draft, DraftSlide, Typed, quoted
from cardgate.decks.source import Source, as_id
from cardgate.decks.steps import read_steps
from cardgate.model.cards import BadPost, Place, Post, Slide, Value, rewritten
from cardgate.model.dates import split_time
from cardgate.model.errors import InputError

_YES = ("true", "yes", "y", "on", "1", "x")
_NO = ("false", "no", "n", "off", "0", "")
# A space parts two sizes, except inside one: "1080 x 1350 px @ 2x".
_ONE_SIZE = re.compile(r"\d{1,6} ?(?:px)? ?[x×*] ?\d{1,6}(?: ?px)?(?: ?@ ?\dx?)?(?![^\s,;|\]])|[^\s,;|\[\]]+", re.I)


def build(draft: Draft, source: Source, dates: DateReader, default_frame: dict[str, str]) -> Post | BadPost:
    post_id, date = source.stem, None
    try:
        post_id = id_of(draft, source)
        if draft.fault:
            with suppress(InputError):
                date = _date(draft, dates)
            raise InputError(draft.fault)
        date = _date(draft, dates)
        if not draft.slides:
            raise InputError(f"{draft.place}: the post has no slides. List at least one under `slides`.")
        defaults = {name: Typed.at(text, Place(CONFIG_FILE)) for name, text in default_frame.items()}
        frame = dict.fromkeys(draft.frame_columns, "") | defaults | _frame(draft.frame, draft.place)
        return Post(
            id=post_id,
            source=source.name,
            path=source.path,
            root=source.root,
            slides=tuple(
                _slide(slide, frame if draft.html is None else {}, draft.settings.get("caption", ""))
                for slide in draft.slides
            ),
            template=_setting(draft, "template").strip() or _template(draft.slides[0]),
            html=draft.html,
            sizes=_sizes(draft.settings.get("size", ""), draft.where("size")),
            date=date,
            caption=_setting(draft, "caption"),
            baseline=_baseline(draft),
            time=split_time(draft.typed_date)[1],
            draft=_undated(draft, dates),
            now=_is_now(draft),
            date_text="" if _is_now(draft) else getattr(draft.typed_date, "shown", "") or draft.typed_date.strip(),
        )
    except InputError as error:
        return BadPost(post_id, source.name, str(error), date)


def id_of(draft: Draft, source: Source) -> str:
    return as_id(_setting(draft, "post")) or source.stem


def _sizes(value: Value, place: str) -> tuple[str, ...]:
    cells = [_text(cell, "size", place) for cell in (value if isinstance(value, list) else [value])]
    return tuple(dict.fromkeys(size for cell in cells for size in _ONE_SIZE.findall(cell)))


def _slide(slide: DraftSlide, frame: dict[str, str], caption: Value) -> Slide:
    values, place = slide.values, slide.place
    places: dict[str, Place] = {}

    def note_place(field: str, text: str) -> str:
        if text and isinstance(text, Typed):
            places[field] = text.place
        return str(text)

    rewritten(caption, "caption", note_place)
    framed = frame | _frame(values.get("frame", ""), place)
    return Slide(
        fields={name: rewritten(value, name, note_place) for name, value in values.items() if name not in SLIDE_KEYS},
        frame={name: note_place(f"frame.{name}", text) for name, text in framed.items()},
        alt=note_place("alt", _text(values.get("alt", ""), "alt", place)),
        row=slide.row,
        steps=read_steps(values.get("steps", ""), place),
        reference=_text(values.get("reference", ""), "reference", place).strip(),
        sheet=slide.sheet,
        places=places,
        template=_template(slide),
    )


def _template(slide: DraftSlide) -> str:
    return str(_text(slide.template, "template", slide.place)).strip()


def _frame(value: Value, place: str) -> dict[str, str]:
    if not value:
        return {}
    if not isinstance(value, dict):
        cure = "Write `frame: {badge: NEW}`, or in a sheet name the column `frame.badge`."
        raise InputError(f"{place}: frame is {quoted(value)}, but each of its values needs a name. {cure}")
    return {name: _text(text, f"frame.{name}", place) for name, text in value.items()}


def _date(draft: Draft, dates: DateReader) -> datetime.date | None:
    typed = _setting(draft, "date").strip()
    return dates.read(typed, draft.where("date")) if typed and not _is_now(draft) else None


def _is_now(draft: Draft) -> bool:
    return draft.typed_date.strip().lower() == "now"


def _undated(draft: Draft, dates: DateReader) -> str:
    if draft.typed_date.strip() or not dates.any_typed:
        return ""
    return f"{draft.place}: it has no date, though other posts in its file have. Give it a date, or the word now."


def _baseline(draft: Draft) -> bool:
    typed = _setting(draft, "baseline").strip()
    if typed.lower() not in _YES + _NO:
        raise InputError(f"{draft.where('baseline')}: baseline is {quoted(typed)}. Write true or false.")
    return typed.lower() in _YES


def _setting(draft: Draft, name: str) -> str:
    return str(_text(draft.settings.get(name, ""), name, draft.where(name)))


def _text(value: Value, name: str, place: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{place}: {name} must be text, not a list or a mapping. Put it in quotes.")
    return value
