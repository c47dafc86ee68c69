"""Keeps what people answer outside a game, in the `consents` and `guesses` tables."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duskfall.analysis.store.database import reading
from duskfall.analysis.store.parts import annotate, table_of, write_part
from duskfall.engine import stable_hash
from duskfall.errors import DuskfallError

Guesses = dict[int, dict[str, bool | None]]
"""By seat, whether its player was taken for `evil` and for `human`. Each is None if it was not asked."""


def given(out: Path, consent: str | None) -> tuple[set[str], dict[tuple[str, int], Guesses]]:
    """Who has agreed to this text, and the answers to the closing question by game and seat."""
    guesses: dict[tuple[str, int], Guesses] = {}
    with reading([out], "consents guesses", empty_ok=True) as db:
        agreed = db.execute("SELECT entrant FROM consents WHERE text = ?", [consent]).fetchall()
        rows = db.execute("SELECT game_id, seat, about, evil, human FROM guesses").fetchall()
    for game_id, seat, about, evil, human in rows:
        guesses.setdefault((game_id, seat), {})[about] = {"evil": evil, "human": human}
    return {name for (name,) in agreed}, guesses


def save_consent(out: Path, name: str, text: str) -> None:
    row = {"entrant": name, "agreed_at": int(time.time() * 1000), "text": text}
    with _saving():
        write_part(out, "consents", f"{stable_hash(name, text):016x}", table_of("consents", [row]))


def save_guesses(out: Path, game_id: str, seat: int, guesses: Guesses) -> None:
    rows = [{"game_id": game_id, "seat": seat, "about": about, **guess} for about, guess in guesses.items()]
    with _saving():
        annotate(out, "guesses", rows)


@contextmanager
def _saving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DuskfallError(f"Your answer was not saved: {error.strerror}. Tell the organiser.") from None
