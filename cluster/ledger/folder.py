"""A results folder as a run sees it: who may write to it, and where its ledger lives."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from duskfall.cluster.ledger.export import check_parts
from duskfall.cluster.ledger.location import (
    LEDGER,
    POINTER,
    ledger_path,
    other_owner,
    pointed_to,
    refuse_shared,
    take_ownership,
)
from duskfall.cluster.ledger.store import unwritable
from duskfall.errors import InputError, Paused

_NETWORK_FILESYSTEMS = (
    "nfs", "cifs", "smb", "afpfs", "webdav", "lustre", "gpfs", "beegfs", "ceph", "glusterfs", "wekafs", "afs",
    "9p", "sshfs", "gcsfuse", "s3fs", "rclone", "mountpoint-s3", "juicefs", "blobfuse", "davfs", "panfs", "pvfs",
)  # fmt: skip


@contextmanager
def claim(out: Path, ledger_home: Path | None = None) -> Iterator[Path]:
    """Holds the folder for one run, and gives the path of its ledger. A second claim is refused at once."""
    with ExitStack() as held:
        try:
            out.mkdir(parents=True, exist_ok=True)
            path = _placed(out, ledger_home)
            held.enter_context(FileLock(path.with_name("run.lock"), timeout=0))
            check_parts(path, out)
            if path.resolve() != ledger_path(out).resolve():
                _point(out, path)
            take_ownership(out, path)
        except Timeout:
            raise InputError(f"Another run is using {out}. Wait for it, or give --out another folder.") from None
        except sqlite3.OperationalError as error:
            raise Paused(unwritable(path.parent, error)) from None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise Paused(unwritable(out, error)) from None
            flags = "--out and --ledger writable folders" if ledger_home else "--out a writable folder"
            raise InputError(f"Cannot write to {error.filename or out}: {error.strerror}. Give {flags}.") from None
        yield path


@contextmanager
def claim_for(purpose: str, out: Path, paying: bool) -> Iterator[Path]:
    """Holds the folder for one command that adds to its games, and gives the path of that purpose's own ledger."""
    home = ledger_path(out).parent / purpose
    with ExitStack() as held:
        try:
            if paying:
                refuse_shared(out, ledger_path(out))
            if paying and (kind := network_filesystem(home)):
                raise InputError(
                    f"{home} is on a network filesystem ({kind}), where SQLite can lose or corrupt the ledger. "
                    f"Copy {out} to a local disk, and use it there."
                )
            home.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(home / "run.lock", timeout=0))
        except Timeout:
            raise InputError(f"Another `duskfall {purpose}` is using {out}. Wait for it to end.") from None
        except OSError as error:
            raise InputError(
                f"Cannot write to {error.filename or home}: {error.strerror}. Use a writable copy."
            ) from None
        yield home / LEDGER


def _point(out: Path, path: Path) -> None:
    path.touch()  # first, so that a pointer to nothing always means that a ledger has gone
    with (out / POINTER).open("w", encoding="utf-8") as pointer:
        pointer.write(f"{path.parent}\n")
        pointer.flush()
        os.fsync(pointer.fileno())


def _placed(out: Path, ledger_home: Path | None) -> Path:
    current = ledger_path(out)
    path = ledger_home.resolve() / LEDGER if ledger_home else current
    moving = path.resolve() != current.resolve()
    played, pointed = any(out.glob("protocols/*.parquet")), pointed_to(out)
    refuse_shared(out, path)
    if moving and current.exists() and not other_owner(out, current):
        raise InputError(f"{out} has a ledger in {current.parent}. Leave --ledger out, or move that folder first.")
    if moving and path.exists() and path.stat().st_size and not (played or pointed):
        raise InputError(f"{path.parent} holds another folder's ledger. Give --ledger an empty folder.")
    if (played or pointed) and not path.exists():
        raise InputError(
            f"{out} has been run before, but its ledger is not at {path}, so a run would play and pay again. "
            "Put the ledger back, name its folder with --ledger, or give --out a new folder."
        )
    if kind := network_filesystem(path.parent):
        raise InputError(
            f"{path.parent} is on a network filesystem ({kind}), where SQLite can lose or corrupt the ledger. "
            "Add --ledger with a folder on a local disk; the results can stay where they are."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def network_filesystem(folder: Path) -> str | None:
    folder = folder.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    if not mounts:
        return None
    # Of mounts at one point, the last hides the others.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    kind = mount.device if mount.fstype == "fuse" else mount.fstype
    return kind if kind.removeprefix("fuse.").startswith(_NETWORK_FILESYSTEMS) else None
