"""The `schedule` block of a tournament file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from duskfall.actors.treatments import TextFile, load_text
from duskfall.config import userfile
from duskfall.engine import Settings
from duskfall.errors import named, suggest

_KEYS = {
    "round-robin": (),
    "gauntlet": ("newcomer",),
    "adaptive": ("interval", "lookahead"),
    "duel": ("margin", "alpha", "beta", "lookahead"),
    "compare": ("side", "opponent", "baseline"),
    "mixed": ("pin",),
    "self-play": (),
    "people": ("per_table", "consent", "deadline_s", "pace_s"),
}
_LOOKAHEAD = {"adaptive": 32, "duel": 8}


class Schedule(Settings):
    """Each key is for the kind that it names."""

    kind: Literal["round-robin", "gauntlet", "adaptive", "duel", "compare", "mixed", "self-play", "people"] = Field(
        description="The schedule."
    )
    newcomer: str | None = Field(None, description="Gauntlet: the entrant that plays each of the others.")
    interval: float = Field(50.0, ge=1, le=1000, description="Adaptive: stop at this 95% half-width, in Elo.")
    margin: float = Field(50.0, ge=1, le=1000, description="Duel: the lead worth finding, in Elo. 50 scores 57%.")
    alpha: float = Field(0.05, ge=1e-6, lt=0.5, description="Duel: the chance of a false 'better'.")
    beta: float = Field(0.05, ge=1e-6, lt=0.5, description="Duel: the chance of missing a lead of `margin`.")
    lookahead: int | None = Field(
        None, ge=1, le=50_000, description="Matches scheduled ahead of results. Default: 32; in a duel, 8."
    )
    side: Literal["good", "evil"] | None = Field(None, description="Compare: the team that every arm plays.")
    opponent: str | None = Field(None, description="Compare: the entrant that plays the other team.")
    baseline: str | None = Field(None, description="Compare: the reference arm, or the opponent. Default: first arm.")
    pin: dict[str, str] = Field({}, description="Mixed: entrants that play one role only, as `{coached: imp}`.")
    per_table: int | None = Field(None, ge=1, description="People: the most at one table. Default: all that fit.")
    consent: str | TextFile | None = Field(None, description="People: a text, or `{file: NAME}`, to agree to.")
    deadline_s: float | None = Field(None, gt=0, description="People: seconds for a turn, before its fallback plays.")
    pace_s: float | None = Field(
        None,
        ge=0,
        le=600,
        description="People: a speech takes at least this many seconds on average; 0 is off. Default: 20, or 2 alone.",
    )

    @property
    def mirrored(self) -> bool:
        """Whether it plays mirror matches between pairs. If not, it plays deals."""
        return self.kind not in ("compare", "mixed", "self-play", "people")

    @property
    def sequential(self) -> bool:
        """Whether results decide what is played."""
        return self.kind in _LOOKAHEAD

    @property
    def ahead(self) -> int:
        """The lookahead in force. Its default ignores `concurrency`, which must never change what is played."""
        return self.lookahead or _LOOKAHEAD[self.kind]

    @model_validator(mode="before")
    @classmethod
    def _kind_alone(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if (kind := userfile.spelling(given, _KEYS)) is None:
            raise ValueError(f"there is no such schedule. {suggest(given, _KEYS)}")
        return {"kind": kind}

    @field_validator("consent")
    @classmethod
    def _consent_is_read(cls, given: str | TextFile | None, info: ValidationInfo) -> str | None:
        return None if given is None else load_text(given, (info.context or {}).get("folder", Path()))

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        for key in sorted(self.model_fields_set - {"kind", *_KEYS[self.kind]}):
            owners = " or ".join(kind for kind, keys in _KEYS.items() if key in keys)
            raise ValueError(f"{key}: this is for `kind: {owners}`, not {self.kind}. Remove it, or change the kind")
        if self.kind == "gauntlet" and not self.newcomer:
            raise ValueError("name the entrant that plays the others: `{kind: gauntlet, newcomer: NAME}`")
        if self.kind == "compare" and not (self.side and self.opponent):
            raise ValueError("name the arms' team and whom they face: `{kind: compare, side: evil, opponent: NAME}`")
        return self

    @property
    def consent_text(self) -> str | None:
        return None if self.consent is None else str(self.consent)

    def in_full(self) -> dict[str, Any]:
        """Every key that a file may give for its kind."""
        return self.model_dump(include={"kind", *_KEYS[self.kind]})

    def terms(self) -> dict[str, Any]:
        """What a ledger keeps of it. A mirrored kind has the keys that it had in release 1.0.0."""
        return self.model_dump(exclude={*_KEYS["people"], *(_KEYS["compare"] + _KEYS["mixed"]) * self.mirrored})

    def among(self, entrants: Sequence[str]) -> Self:
        """This schedule with names spelled as the entrants spell them, and with its baseline. Raises ValueError."""

        def known(key: str, name: str) -> str:
            if entrant := named(name, entrants):
                return entrant
            raise ValueError(f"schedule.{key}: no entrant has this name. {suggest(name, entrants)}")

        names = {key: known(key, name) for key in ("newcomer", "opponent", "baseline") if (name := getattr(self, key))}
        if self.kind == "compare":
            names.setdefault("baseline", next(name for name in entrants if name != names["opponent"]))
        return self.model_copy(update=names).with_pin(
            {known(f"pin.{name}", name): role for name, role in self.pin.items()}
        )

    def with_pin(self, pin: dict[str, str]) -> Self:
        """An empty `pin` stays unset, so that the keys which are set still make a valid schedule of any kind."""
        return self.model_copy(update={"pin": pin}) if pin else self
