"""What a config may change under `rules`."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from duskfall.engine.one_night.cards import BOX, CENTRE, ROLES, Role, centre_for, usual_deck
from duskfall.engine.talk import TalkRules

TABLE_SIZES = range(3, 11)


class Rules(TalkRules):
    """The table's settings."""

    deck: list[Role] | None = Field(
        default=None,
        description="Every card in play: three more than the players, with a Werewolf, and both Masons or neither. "
        "Default: by table size.",
    )
    tables: list[list[Role]] | None = Field(
        default=None,
        min_length=1,
        max_length=1000,
        description="In place of `deck`, up to 1,000 tables to play in turn, each as its players' cards.",
    )
    speeches: int = Field(default=16, ge=0, le=300, description="Speeches before the vote, up to 300.")
    turns: Literal["bidding", "rotation"] = Field(
        default="bidding",
        description="`bidding` for each speech, which is most of a game's cost, or `rotation` round the table.",
    )
    max_words: int = Field(default=40, ge=1, le=2000, description="The cap on one speech.")

    def roles(self, players: int) -> set[str]:
        """Every role that a game under these rules may have in its deck."""
        if self.tables:
            return {card for table in self.tables for card in (*table, *centre_for(table))}
        return set(self.deck or usual_deck(players))

    @field_validator("deck")
    @classmethod
    def _deck_is_playable(cls, deck: list[Role] | None) -> list[Role] | None:
        if deck is None:
            return None
        _check_cards(deck, len(CENTRE))
        if deck.count("mason") == 1:
            raise ValueError("the Masons come as a pair. Add the other, or replace this one")
        if "werewolf" not in deck:
            raise ValueError("there is no werewolf. Put one in place of another card")
        return sorted(deck, key=ROLES.index)

    @field_validator("tables")
    @classmethod
    def _tables_are_playable(cls, tables: list[list[Role]] | None) -> list[list[Role]] | None:
        for number, table in enumerate(tables or (), 1):
            try:
                _check_cards(table, 0)
            except ValueError as error:
                raise ValueError(f"in table {number}, {error}") from None
        return tables and [sorted(table, key=ROLES.index) for table in tables]

    @model_validator(mode="after")
    def _one_source_of_cards(self) -> Self:
        if self.deck and self.tables:
            raise ValueError("`deck` and `tables` both set the cards. Remove one")
        return self


def _check_cards(cards: Sequence[str], undealt: int) -> None:
    if len(cards) - undealt not in TABLE_SIZES:
        raise ValueError(f"list {TABLE_SIZES[0] + undealt} to {TABLE_SIZES[-1] + undealt} cards, not {len(cards)}")
    for card in Counter(cards) - BOX:
        raise ValueError(f"'{card}' is listed {cards.count(card)} times, but the box has {BOX[card]}. Replace the rest")
