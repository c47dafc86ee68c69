"""Reads a user's file as text, whichever program saved it."""

import io
from contextlib import suppress
from pathlib import Path

import chardet

_SAVED_AS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def text_of(path: Path, most_mb: float = 1) -> str:
    """The text, with no byte order mark and a plain newline ending each line. Raises OSError, or ValueError."""
    with path.open("rb") as file:
        if len(data := file.read(int(most_mb * 10**6) + 1)) > most_mb * 10**6:
            raise ValueError(f"It is larger than the limit of {most_mb} MB. Shorten it, or give another file.")
    with suppress(UnicodeError):
        encoding = chardet.detect(data, include_encodings=_SAVED_AS, max_bytes=len(data) + 1)["encoding"]
        if encoding and "\0" not in (text := io.TextIOWrapper(io.BytesIO(data), encoding).read()):
            return text.replace("\ufeff", "")  # Joining files leaves their marks in the middle.
    raise ValueError("It holds binary data, or text in an unknown encoding. Save it as UTF-8 text.")
