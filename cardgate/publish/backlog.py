"""Which posts are owed to which destinations, and which are held, from the decks, the calendar and the ledger."""

import functools
import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping

from cardgate.config import CONFIG_FILE
from cardgate.model.cards import BadPost, Place, Post, id_key, rewritten
from cardgate.publish.destinations.base import Destination
from cardgate.publish.ledger import Ledger, Wording
from cardgate.publish.schedule import Calendar
from cardgate.publish.states import ADDED_LATER, OWED, Delivery, Event
from cardgate.publish.wording import ledger_command
from cardgate.starter import is_sample
from cardgate.store.files import sha256

_OWN_TAGS = re.compile(r"""<meta\s[^<>]*card-(?:post|date)\b[^<>]*>""", re.IGNORECASE)


class Backlog:
    def __init__(
        self, posts: Iterable[Post | BadPost], to: Mapping[str, Destination], ledger: Ledger, calendar: Calendar
    ) -> None:
        self._to, self._ledger, self._calendar = to, ledger, calendar
        self._is_sample = functools.cache(is_sample)
        self._by_post: dict[str, list[Wording]] = defaultdict(list)
        self._by_digest: dict[str, list[Wording]] = defaultdict(list)
        for wording in ledger.wordings():
            self._by_post[id_key(wording.post)].append(wording)
            self._by_digest[wording.digest].append(wording)
        self.due: list[tuple[Post | BadPost, list[Delivery]]] = []  # oldest first
        self.unsent: list[Delivery] = []  # late, held, or samples; `at` is None until one has been recorded as late
        self.holds: dict[str, str] = {}  # by post: why, and how to release it
        self.events: list[Event] = []
        self.new_wordings: list[Wording] = []
        self.upcoming = 0
        self.stuck = False
        for post in sorted(posts, key=calendar.due_at):
            self._sort_in(post)
        self._put_originals_first()

    def duplicate(self, post: Post, delivery: Delivery, rehearsed: Iterable[Delivery] = ()) -> Event | None:
        """If the same copy has gone to that destination for the same date, under another id."""
        others = [each for each in self._by_digest[copy_digest(post)] if id_key(each.post) != id_key(post.id)]
        for other in () if delivery.requested else others:
            entry = self._ledger.get(other.post, delivery.destination)
            would_go = ((each.post, each.destination) for each in rehearsed if each.state == "ready")
            gone = (entry and entry.has_gone) or (other.post, delivery.destination) in would_go
            if gone and self._same_date(post, other, entry):
                message = (
                    f"{post.id} is held: {post.source} has the same words and date as {other.post}, which has gone to "
                    f"{delivery.destination}. If it is a copy, delete it. If it was renamed, write "
                    f"`post: {other.post}` in it. To send it anyway, run `{ledger_command('resend', delivery)}`."
                )
                return Event("duplicate", message, post.id, delivery.destination)
        return None

    def _sort_in(self, post: Post | BadPost) -> None:
        entries = [self._ledger.get(post.id, name) or Delivery(post.id, name) for name in self._to]
        owed = [entry for entry in entries if self._is_owed(entry, post)]
        timing = self._calendar.timing(post)
        if isinstance(post, Post):
            if timing != "late" and self._is_reused(post, owed):
                return
            self._note_wording(post)
            if owed and self._is_sample(post.path):
                self.unsent += [
                    each.after("skip", "It is a sample, so it goes only to a folder.")
                    for each in owed
                    if self._is_public(each)
                ]
                owed = [each for each in owed if not self._is_public(each)]
            if owed and post.draft:
                self._hold_draft(post, owed, timing)
                return
        if timing == "late":
            self.unsent += [self._late(post, entry) for entry in owed if not entry.requested]
            owed = [entry for entry in owed if entry.requested]
        if owed and timing != "future":
            self.due.append((post, owed))
            return
        self.upcoming += bool(owed)
        if isinstance(post, BadPost) and timing != "late":
            self.events.append(Event("unreadable", post.message, post.id))
            self.stuck |= not post.date  # so it may hold a post that is due

    def _is_owed(self, entry: Delivery, post: Post | BadPost) -> bool:
        if isinstance(post, Post) and not post.goes_to(entry.destination):
            return False
        if entry.state == "skipped":
            return isinstance(post, Post) and entry.basis not in (
                ADDED_LATER,
                sizes_basis(post, self._to[entry.destination]),
            )
        return entry.state in OWED

    def _is_public(self, entry: Delivery) -> bool:
        return self._to[entry.destination].is_public and not entry.requested

    def _late(self, post: Post | BadPost, entry: Delivery) -> Delivery:
        if entry.state == "late" and entry.basis in (str(post.date), ""):  # the ledger's first format kept no basis
            return entry
        return entry.after(
            "miss", f"It was due on {post.date}, more than {self._calendar.late_days} days ago.", str(post.date)
        )

    def _hold_draft(self, post: Post, owed: list[Delivery], timing: str) -> None:
        self.holds[post.id] = message = f"{post.id} is held as a draft. {post.draft}"
        if timing == "due":
            self.unsent += [entry.after("hold", message) for entry in owed]
            self.events.append(Event("draft", message, post.id))
        elif timing == "late":
            self.unsent += [self._late(post, entry) for entry in owed]

    def _is_reused(self, post: Post, owed: list[Delivery]) -> bool:
        """Holds a post whose id has gone out, if it now has another date and seems to be meant to go again."""
        entries, earlier = self._ledger.entries(post.id), self._by_post[id_key(post.id)]
        days = [self._calendar.day_of(entry.at) for entry in entries if entry.at and entry.has_gone]
        if not days or not post.date or post.date in (each.date for each in earlier):
            return False
        if any(entry.requested for entry in owed):
            return False
        reworded = bool(earlier) and copy_digest(post) not in (each.digest for each in earlier)
        # A date that is merely corrected, or moved so that a late destination gets the post, is no new post.
        was_dated = any(each.date for each in earlier)
        if not (reworded and was_dated) and (post.date <= max(days) or (owed and not reworded)):
            return False
        resend = shlex.join(["cardgate", "ledger", "resend", post.id])
        self.holds[post.id] = message = (
            f"{post.id} is held: in {post.source} it is dated {post.date}, but a post with that id went out on "
            f"{max(days)}. If this is a new post, give it a new id under `post`, or run `{resend}`. "
            "If not, put its date back."
        )
        self.events.append(Event("reused", message, post.id))
        self.stuck |= reworded or self._calendar.timing(post) == "due"
        return True

    def _note_wording(self, post: Post) -> None:
        wording = Wording(post.id, copy_digest(post), post.date)
        if wording not in self._by_post[id_key(post.id)]:
            self.new_wordings.append(wording)
            self._by_digest[wording.digest].append(wording)

    def _same_date(self, post: Post, other: Wording, entry: Delivery | None) -> bool:
        """A post with no date has the day on which it goes."""
        sent = self._calendar.day_of(entry.at) if entry and entry.at else self._calendar.today
        return post.date == other.date or (post.date or self._calendar.today) == (other.date or sent)

    def _put_originals_first(self) -> None:
        """Of two posts with the same copy, the one with the longer name is more likely the accident."""
        places: dict[object, list[int]] = defaultdict(list)
        for index, (post, _) in enumerate(self.due):
            places[(copy_digest(post), post.date) if isinstance(post, Post) else index].append(index)
        for indexes in places.values():
            alike = sorted((self.due[index] for index in indexes), key=lambda pair: len(pair[0].id))
            for index, pair in zip(indexes, alike, strict=True):
                self.due[index] = pair


def sent_digest(post: Post, destination: str) -> str:
    """Of all the words that one destination gets."""
    words = [copy_digest(post), post.captions.get(destination), [slide.alt for slide in post.slides]]
    return sha256(json.dumps(words).encode())[:32]


def copy_digest(post: Post) -> str:
    """Of the words that the post's author typed, whatever its id, date, template, sizes or spacing."""
    texts = {"caption": post.caption, "html": _OWN_TAGS.sub("", post.html or "")}
    for number, slide in enumerate(post.slides):
        own = {
            name: text for name, text in slide.frame.items() if slide.places.get(f"frame.{name}") != Place(CONFIG_FILE)
        }
        fields = {name: value for name, value in slide.fields.items() if name not in post.understood}
        rewritten({**fields, "frame": dict(own)}, str(number), texts.setdefault)
    return sha256(
        json.dumps(
            {name: " ".join(text.split()) for name, text in texts.items() if text.strip()}, sort_keys=True
        ).encode()
    )[:32]


def sizes_basis(post: Post, destination: Destination) -> str:
    """While this is unchanged, a post that was skipped need not be rendered to learn its sizes."""
    return json.dumps([post.sizes or post.template or post.source, destination.settings.sizes])
