"""Which of the project's standards apply to a card. Light, since a run that judges nothing asks too."""

from collections.abc import Sequence
from typing import get_args

from cardgate.cards import Card
from cardgate.config import Project
from cardgate.errors import UnverifiedError
from cardgate.gate.signing import noted, signed
from cardgate.results import CardResult, SignOff
from cardgate.store import baselines
from cardgate.store.shelf import Shelf


class Standards:
    def __init__(self, project: Project) -> None:
        self.shelf, self._brand = Shelf(project.root), project.config.brand

    def need_styles(self, card: Card) -> bool:
        return self._brand.is_set or card.baseline or bool(card.reference) or self._may_have("cards", card)

    def apply_to(self, card: Card) -> bool:
        return self.need_styles(card) or self._may_have("footers", card)

    def state(self, cards: Sequence[Card]) -> list[tuple[str, str]]:
        """Every file that could bear on one post's verdicts, with its digest."""
        shelf = self.shelf
        names = [self._brand.tokens] if self._brand.tokens else []
        found = [(card.reference, shelf.reference_state(card)) for card in cards if card.reference]
        for kind in get_args(baselines.Kind):
            try:
                names += shelf.names(kind, cards[0])
            except UnverifiedError as error:
                found.append((kind, str(error)))
        return found + [(name, shelf.state(name)) for name in names]

    def signed_off(self, card: Card, result: CardResult) -> CardResult:
        """A result has a digest only if its evidence was read and found intact."""
        if result.verdict != "unverified" or not result.sha256:
            return result
        name = baselines.record_of("sign-offs", card)
        try:
            if name not in self.shelf.names("sign-offs", card):
                return result
            sign_off = baselines.decode(self.shelf.read(name)[0], name, SignOff)
        except UnverifiedError as error:
            return noted(result, str(error))
        return signed(result, sign_off) if sign_off.reason.strip() else noted(result, f"{name} gives no reason.")

    def _may_have(self, kind: baselines.Kind, card: Card) -> bool:
        try:
            return bool(self.shelf.names(kind, card))
        except UnverifiedError:
            return True  # so that the check says why it cannot tell
