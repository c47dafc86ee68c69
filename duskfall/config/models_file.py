"""The models file: who reviews, and what they may spend."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from duskfall.actors.entrants import TABLE_SETTINGS, Entrant, in_batches, named_apart
from duskfall.config.budget import DEFAULT_BUDGET, Budget
from duskfall.engine import Settings

RESERVED = ("built-in", "human", "published")
"""The makers of scores and labels that are no model of the user's."""


class ModelsFile(Settings):
    """Models that read stored games."""

    concurrency: int = Field(16, ge=1, le=10_000, description="Calls in flight for each model.")
    budget_usd: Budget = DEFAULT_BUDGET
    max_fallback_rate: float = Field(
        0.5, ge=0, le=1, description="Pause if a model fails more than this share of its last 100 questions."
    )
    batch: bool = Field(False, description="The `batch` of every model that has none of its own.")
    models: list[Entrant] = Field(min_length=1, max_length=200, description="Written like a tournament's entrants.")

    @field_validator("models")
    @classmethod
    def _models_differ(cls, models: list[Entrant]) -> list[Entrant]:
        for place, entry in enumerate(models, 1):
            if entry.model is None:
                what = "a bot, which" if entry.bot else "a person, who"
                raise ValueError(f"entry {place} is {what} can only play; give it a `model`, or remove it")
            given = entry.model_dump(exclude_defaults=True)
            for key in ("rationale", "instructions", "memory", "agent", *TABLE_SETTINGS):
                if key in given:
                    raise ValueError(f"entry {place} has `{key}`, which is only for a player's moves; remove it")
            if entry.name.casefold() in RESERVED:
                raise ValueError(f"entry {place} is named '{entry.name}', which results already use; rename it")
        return named_apart(models, "entries")

    @model_validator(mode="after")
    def _batch_is_handed_down(self) -> Self:
        if self.batch:
            self.__dict__.update(batch=False, models=in_batches(self.models))  # The model is frozen to everyone else.
        return self
