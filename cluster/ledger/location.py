"""Where a results folder's ledger lives. Kept apart so that a reader can find it without loading a run's code.

A ledger that is kept away from its results notes whose it is, so that a copy of the folder cannot write to it.
"""

import os
from pathlib import Path

from duskfall.errors import InputError

LEDGER = "ledger.sqlite"
POINTER = "ledger-location.txt"
VERDICT_FILE = "duel.json"
_NOTE = "results-location.txt"


def ledger_path(out: Path, purpose: str = "") -> Path:
    """The ledger of the folder's games, or that of some other purpose."""
    return (pointed_to(out) or out / "ledger") / purpose / LEDGER


def other_ledgers(main: Path) -> list[Path]:
    """Each is in a folder that is named for its purpose."""
    return sorted(path for path in main.parent.glob(f"*/{LEDGER}") if "." not in path.parent.name)


def pointed_to(out: Path) -> Path | None:
    pointer = out / POINTER
    home = pointer.read_text(encoding="utf-8-sig", errors="replace").strip() if pointer.is_file() else ""
    return out / home if home else None


def other_owner(out: Path, path: Path) -> Path | None:
    """The other results folder that owns the ledger at `path`, if there is one and it still points there."""
    try:
        owner = Path(os.fsdecode(path.with_name(_NOTE).read_bytes()).removesuffix("\n"))
        return owner if not owner.samefile(out) and ledger_path(owner).samefile(path) else None
    except OSError:
        return None


def refuse_shared(out: Path, path: Path) -> None:
    if owner := other_owner(out, path):
        raise InputError(
            f"The ledger in {path.parent} belongs to {owner}, and writing to it from {out} would lock that folder "
            f"out. To carry a copy on apart, copy {path.parent} too, and give the new one to `duskfall run --ledger`."
        )


def take_ownership(out: Path, path: Path) -> None:
    """Notes beside a ledger that is kept elsewhere that `out` owns it. Raises OSError."""
    if pointed_to(out):
        path.with_name(_NOTE).write_bytes(os.fsencode(out.resolve()) + b"\n")
