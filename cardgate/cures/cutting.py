"""A post with some of its texts cut short, as its author would cut them."""

import html
import re
from collections.abc import Mapping

from msgspec.structs import replace

from cardgate.model.cards import Post
from cardgate.model.rewording import owner_of, reworded, words_of
from cardgate.model.trials import Cut

_TEXT = re.compile(
    r"<!--.*?-->|<(script|style|title)\b.*?</\1\s*>|(?P<br><br\s*/?>\s*)?(?<=[>\s])(?P<text>[^<>]*[^<>\s][^<>]*)(?=<|\Z)|<[^<>]*>",
    re.S | re.I,
)


def text_of(post: Post, number: int, cut: Cut) -> str:
    """As it was typed. Empty if the template made it of several fields."""
    slide, field = owner_of(cut.field, number)
    return words_of(post, slide).get(field, "") if cut.field else "".join(cut.pieces).rstrip(" \n")


def shortened(post: Post, number: int, lengths: Mapping[Cut, int]) -> Post:
    if post.html is None:
        return reworded(
            post, number, {cut.field: text_of(post, number, cut)[:most].rstrip() for cut, most in lengths.items()}
        )
    page = post.html
    for cut, most in lengths.items():
        page = _shortened_page(page, cut.pieces, most)
    return replace(post, html=page)


def _shortened_page(page: str, pieces: tuple[str, ...], most: int) -> str:
    nodes = [match for match in _TEXT.finditer(page) if match["text"]]
    words, wanted = [html.unescape(node["text"]).split() for node in nodes], [piece.split() for piece in pieces]
    first = next((at for at in range(len(nodes)) if words[at : at + len(pieces)] == wanted), None)
    if first is None:  # a script prints it
        whole = "".join(pieces).strip()
        return page.replace(whole, whole[:most])
    for index, node in reversed(list(enumerate(nodes[first : first + len(pieces)]))):
        kept = pieces[index][: max(0, most - sum(map(len, pieces[:index])))]
        page = (
            page[: node.start("text") if kept else node.start()] + html.escape(kept, quote=False) + page[node.end() :]
        )
    return page
