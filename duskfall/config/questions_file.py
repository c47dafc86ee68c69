"""The questions file: what a judge is asked of stored games, what it is shown, and how it may answer."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from duskfall.engine import Settings

_Option = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class AnswerType(Settings):
    one_of: list[_Option] | None = Field(None, min_length=2, max_length=50)
    scale: list[Annotated[int, Field(ge=-100, le=100)]] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.one_of is None) == (self.scale is None):
            raise ValueError("Write yes-no, {one_of: [...]} or {scale: [1, 5]}.")
        if self.scale is not None and not (len(self.scale) == 2 and self.scale[0] < self.scale[1]):
            raise ValueError("scale: Give its lowest number and then its highest, as in [1, 5].")
        if self.one_of and len({each.casefold() for each in self.one_of}) < len(self.one_of):
            raise ValueError("one_of: An option is given twice. Keep one.")
        return self


class JudgeQuestion(Settings):
    name: str = Field(description="What results call it: letters, digits, `_` and `-`.")
    about: Literal["speech", "turn", "seat", "game"] = Field(
        description="Each `speech` by day (whispers and, unless `sees` is `public`, withheld ones too), `turn` that "
        "was no fallback, `seat` or `game`."
    )
    sees: Literal["public", "seat", "everything"] = Field(
        description="The `public`'s view, that `seat`'s, or `everything`."
    )
    reasoning: bool = Field(False, description="Adds that player's reasoning; for `everything` or a game, all.")
    ask: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)] = Field(
        description="The question, with whatever a judge needs to answer it."
    )
    answer: Literal["yes-no"] | AnswerType = Field(
        "yes-no", description="The form of the answer: `yes-no`, `{one_of: [...]}` or `{scale: [1, 5]}`."
    )

    @field_validator("name")
    @classmethod
    def _is_plain(cls, name: str) -> str:
        if not (len(name) <= 60 and name.replace("_", "").replace("-", "").isalnum()):
            raise ValueError("Use up to 60 letters, digits, '_' and '-', as in rule_error.")
        return name

    @model_validator(mode="after")
    def _has_a_viewer(self) -> Self:
        if (self.about, self.sees) == ("game", "seat"):
            raise ValueError("sees: A whole game has no one seat. Write public or everything, or ask about each seat.")
        return self

    def options(self) -> tuple[str, ...]:
        """Every answer that it can have, as stored."""
        if isinstance(self.answer, str):
            return "yes", "no"
        if scale := self.answer.scale:
            return tuple(map(str, range(scale[0], scale[1] + 1)))
        return tuple(self.answer.one_of or ())

    def definition(self) -> str:
        """As stored. `model_validate_json` reads it back."""
        return self.model_dump_json(exclude_none=True)


class QuestionsFile(Settings):
    questions: list[JudgeQuestion] = Field(min_length=1, max_length=100, description="Up to 100.")

    @field_validator("questions")
    @classmethod
    def _names_differ(cls, questions: list[JudgeQuestion]) -> list[JudgeQuestion]:
        names = [each.name.casefold() for each in questions]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"Two questions are named '{twice}'. Rename one.")
        return questions
