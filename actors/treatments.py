"""What a researcher can vary for one entrant: the instructions that it is given, and the memory that it has."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_serializer, model_validator

from duskfall.decoding import text_of
from duskfall.engine import Settings

MOST_CHARACTERS = 20_000
"""The limit on one team's instructions."""


class _Sparse(Settings):
    """A block whose unset keys stay out of an entrant's identity."""

    @model_serializer
    def _given(self) -> dict[str, Any]:
        return {key: value for key, value in self if value is not None}


class TextFile(Settings):
    file: str = Field(description="A text file. A relative path starts from the config's folder.")


class Instructions(_Sparse):
    """A text for each team, or one file for both. Once a config is loaded, only texts are left."""

    good: str | TextFile | None = Field(None, description="For its seats on the good team.")
    evil: str | TextFile | None = Field(None, description="For its seats on the evil team.")
    file: str | None = Field(None, description="A text file for both teams, from the config's folder.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.file is None) == (self.good is None and self.evil is None):
            raise ValueError("give `good`, `evil` or both; or else `file` alone, for one text for both teams")
        return self


class OwnMemory(_Sparse):
    """An entrant's own sizes. Those left out are the tournament's."""

    threshold: int | None = Field(None, ge=50, description="Recent events past this are compacted.")
    short_term: int | None = Field(None, ge=10, description="Size of the notes on today.")
    long_term: int | None = Field(None, ge=10, description="Size of the notes on earlier days.")


def read_instructions(given: str | Instructions, folder: Path) -> str | Instructions:
    """The instructions with each file replaced by its text. Raises ValueError, naming the fix."""
    if isinstance(given, str):
        return load_text(given, folder)
    if given.file is not None:
        return load_text(TextFile(file=given.file), folder)
    return Instructions(**{team: load_text(text, folder) for team, text in given if text is not None})


def instructions_for(given: str | Instructions | None, team: str | None) -> str | None:
    """The text for a seat on this team, if there is one."""
    return dict(given).get(str(team)) if isinstance(given, Instructions) else given


def load_text(given: str | TextFile, folder: Path) -> str:
    """The text, given inline or as a file. Its line ends are tidied, so that no editor changes an identity."""
    name, text = ("the text", given) if isinstance(given, str) else (given.file, _contents(folder / given.file))
    text = "\n".join(line.rstrip() for line in text.split("\n")).strip().encode(errors="replace").decode()
    if not text:
        raise ValueError(f"{name} is empty. Write the text there, or remove the key")
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"{name} is over the limit of {MOST_CHARACTERS:,} characters. Shorten it")
    if "\0" in text:
        raise ValueError(f"{name} holds binary data. Save it as plain UTF-8 text")
    if isinstance(given, str) and " " not in text and text.lower().endswith((".txt", ".md")):
        raise ValueError(f"this looks like the name of a file. To use the file's text, write {{file: {text}}}")
    return text


def _contents(path: Path) -> str:
    try:
        return text_of(path)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}. The path starts from the config's folder") from None
    except ValueError as error:
        raise ValueError(f"cannot read {path}. {error}") from None
