"""Copies a run to its URI while it plays, on a thread of its own that only reads the results folder.

The upload of a snapshot is the one step that commits anything:

1. Each exported part is staged, under a name of this run's own that no reader looks at.
2. The snapshot goes up. Every batch that it counts as exported is by then staged or visible.
3. The snapshots are listed. If another run has added one, ours is withdrawn, and nothing is shown.
4. The staged parts move into their tables, `games` last, and what is left over is removed.
5. What no snapshot counts goes up: the reviews' ledgers, `additions`, and the note of the `spend`.

So wherever it stops, the newest snapshot has all its parts, and no visible part is unknown to that snapshot.
"""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from duskfall.analysis.store.folders import ANNOTATIONS
from duskfall.analysis.store.inventory import inventory
from duskfall.analysis.store.schema import TABLES
from duskfall.cluster.ledger import snapshot
from duskfall.cluster.ledger.folder import claim
from duskfall.cluster.ledger.location import ledger_path, other_ledgers
from duskfall.cluster.log import log
from duskfall.cluster.publish import additions
from duskfall.cluster.publish.additions import SpendNote
from duskfall.cluster.publish.remote import FAILURES, STAGED, STAGED_KEY, Remote, Stamp, lost_mark, staged
from duskfall.errors import DuskfallError, InputError, Paused

TICK_S = 2.0
SNAPSHOT_S = 60.0
LAST_TRIES = 3

_OUTAGES = (*FAILURES, sqlite3.OperationalError)


class Overtaken(DuskfallError):
    """Another run has published to the URI since this one began."""

    def __str__(self) -> str:
        return (
            "Another run is publishing to {}, so this one has stopped. Its results are in {}. "
            "To carry it on beside the other, give --publish another URI."
        ).format(*self.args)


class Publisher:
    def __init__(self, remote: Remote, path: Path, out: Path, purpose: str = "") -> None:
        """Raises InputError unless this folder may publish there. Changes nothing that a reader sees."""
        self._remote, self._path, self._out = remote, path, out
        self._writer = uuid4().hex[:8]
        self._committed: Stamp | None = None
        self._apart: list[str] = []
        self._spend = SpendNote(remote, path, purpose)
        self._stop_playing: Callable[[], None] = lambda: None
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, name="duskfall-publish", daemon=True)
        with remote.refusing():
            self._open()

    def _open(self) -> None:
        state = snapshot.state_of(self._path) if snapshot.is_begun(self._path) else None
        self._found = self._remote.stamps()
        self._there = self._remote.keys(*TABLES, STAGED)
        self._check(state)
        self._try_writing()
        if self._found:
            self._spend.count_unknown_spend()
        self._stage(state.exported if state else [])

    @property
    def started(self) -> bool:
        return self._thread.ident is not None

    def start(self, stop_playing: Callable[[], None]) -> None:
        """Takes the URI over with a first snapshot, and goes on in the background until another run does the same."""
        self._stop_playing = stop_playing
        try:
            with self._remote.refusing():
                self.publish()
        except sqlite3.OperationalError as error:
            raise Paused(f"Could not take a snapshot of {self._path}: {error}. Free some space there.") from None
        self._thread.start()

    def finish(self) -> None:
        """Publishes what is left. Raises Paused if it cannot."""
        self._over.set()
        if self.started:
            self._thread.join()
        for tries in range(1, LAST_TRIES + 1):
            try:
                self.publish()
                break
            except _OUTAGES as error:
                if tries == LAST_TRIES:
                    raise Paused(
                        f"Could not publish to {self._remote}: {error}\n"
                        f"Everything is in {self._out}: run the same command again to publish it."
                    ) from None
                log.warning("could not publish; trying again", error=str(error))
                time.sleep(tries * TICK_S)
        additions.warn_apart(self._apart)
        log.info("published", to=str(self._remote))

    def publish(self) -> None:
        """Brings the URI up to the ledger as it is now."""
        remote = self._remote
        stamps = self._unrivalled()
        self._there = remote.keys(*TABLES, STAGED)
        # Listed first, so that none is about a game or a call that the snapshots lack.
        added, self._apart = additions.to_copy(additions.keys_in(self._out), self._there)
        with snapshot.taken(self._path, self._path) as (state, packed):
            waiting = self._stage(state.exported)
            stamp = self._committed
            if stamp is None or stamp not in stamps[-1:] or stamp.digest != state.digest or waiting:
                stamp = Stamp(stamps[-1].number + 1 if stamps else 1, state.ledger, state.digest, self._writer)
                snapshot.note_published(self._path, state.digest)
                remote.put(packed, stamp.key)
        try:
            stamps = self._unrivalled()
        except Overtaken:
            if stamp != self._committed:
                remote.delete(stamp.key)
            raise
        self._committed = stamp
        for part in waiting:
            remote.move(staged(self._writer, part), part)
            self._there = self._there - {staged(self._writer, part)} | {part}
        for key in [old.key for old in stamps if old != stamp] + sorted(filter(STAGED_KEY.fullmatch, self._there)):
            remote.delete(key)
            self._there.discard(key)
        for batch in inventory(self._out / "games").lost:
            if not self._there & {lost_mark(batch), f"games/{batch}"}:
                self._put_note(lost_mark(batch))
        additions.publish_ledgers(remote, other_ledgers(self._path), self._path)
        for key in added:
            remote.put(self._out / key, key)
        self._spend.publish()

    def _keep_up(self) -> None:
        due, failing = time.monotonic() + SNAPSHOT_S, False
        while not self._over.wait(TICK_S):
            try:
                if time.monotonic() >= due:
                    self.publish()
                    if failing:
                        log.info("publishing again", to=str(self._remote))
                    due, failing = time.monotonic() + SNAPSHOT_S, False
                else:
                    self._between_snapshots()
            except Overtaken:
                return self._stop_playing()  # or both runs would pay for the same games
            except Exception as error:  # whatever it is, the games matter more
                if not failing or time.monotonic() >= due:
                    log.warning("could not publish; play goes on, and so will the attempts", error=str(error))
                    due, failing = time.monotonic() + SNAPSHOT_S, True

    def _between_snapshots(self) -> None:
        self._unrivalled()
        self._spend.publish()
        self._stage(snapshot.exported_batches(self._path))

    def _stage(self, batches: list[str]) -> list[str]:
        """Uploads what these batches need that is not there, and gives the parts that have yet to be shown."""
        shared = [
            f"{table}/{part.name}"
            for table in snapshot.SHARED_TABLES
            for part in sorted(self._out.glob(f"{table}/[!.]*.parquet"))
        ]
        lost = inventory(self._out / "games").lost
        batches = [batch for batch in batches if batch not in lost]
        waiting = [part for part in shared + snapshot.parts_of(batches) if part not in self._there]
        for part in waiting:
            if (key := staged(self._writer, part)) not in self._there:
                self._remote.put(self._out / part, key)
                self._there.add(key)
        return waiting

    def _unrivalled(self) -> list[Stamp]:
        stamps = self._remote.stamps()
        if any(stamp.writer != self._writer and stamp not in self._found for stamp in stamps):
            raise Overtaken(self._remote, self._out)
        return stamps

    def _check(self, state: snapshot.State | None) -> None:
        remote, out = self._remote, self._out
        if state and state.secret:
            raise InputError(
                f"People have played in {out}, so its ledger holds the secret behind their links and deals, and is not "
                "published. Leave --publish out. To share the results, copy the folder without `ledger/`."
            )
        visible = {key for key in self._there if not key.startswith(f"{STAGED}/")}
        if not self._found:
            # A quiz may have been published there before any game was played.
            if visible := visible - additions.keys_in(out, ANNOTATIONS):
                raise InputError(
                    f"{remote} holds {min(visible)}, and no snapshot of a run that it belongs to. "
                    "Give --publish an empty prefix."
                )
            return
        newest = self._found[-1]
        if state is None or newest.ledger != state.ledger:
            raise InputError(
                f"{remote} holds another run than the one in {out}. Give --publish an empty prefix; or, to carry "
                "that run on, give --out a new folder."
            )
        games = {f"{Path(key).stem}.parquet" for key in visible if key.startswith(f"games/{state.ledger}-")}
        if newest.digest not in state.lineage or games - set(state.exported):
            raise InputError(
                f"{remote} is ahead of {out}: another copy of this run has played on and published. Catch up with "
                "`duskfall pull`, or give --out a new folder, which is restored from there."
            )

    def _try_writing(self) -> None:
        self._put_note(key := staged(self._writer, "sample"))
        self._remote.delete(key)

    def _put_note(self, key: str) -> None:
        """Uploads a file whose contents do not matter."""
        with snapshot.scratch(self._path) as folder:
            (note := folder / "note").write_text(self._writer)
            self._remote.put(note, key)


class AdditionsPublisher(Publisher):
    """For a review or a quiz: its own ledger and the `additions`, beside whatever run is publishing there."""

    def _open(self) -> None:
        if not self._remote.stamps() and snapshot.is_begun(ledger_path(self._out)):
            with claim(self._out) as games:  # Answers are of little use without the games that they are about.
                Publisher(self._remote, games, self._out).publish()
        self._try_writing()
        self._strangers = additions.stranger_ledgers(self._remote, self._path)
        if snapshot.is_begun(self._path):
            self._spend.count_unknown_spend()

    def publish(self) -> None:
        self._check_alone()
        there = self._remote.keys(*ANNOTATIONS)
        added, self._apart = additions.to_copy(additions.keys_in(self._out, ANNOTATIONS), there)
        additions.publish_ledgers(self._remote, [self._path], self._path)
        for key in added:
            self._remote.put(self._out / key, key)
        self._spend.publish()

    def _between_snapshots(self) -> None:
        self._check_alone()
        self._spend.publish()

    def _check_alone(self) -> None:
        if additions.stranger_ledgers(self._remote, self._path) - self._strangers:
            raise Overtaken(self._remote, self._out)


@contextmanager
def publishing(
    remote: Remote | None, path: Path, out: Path, purpose: str = ""
) -> Iterator[Callable[[Callable[[], None]], None]]:
    """Publishes a claimed folder for the length of a run, and once more however that ends.

    Call what it yields, with a way to stop play, once the run has passed its checks. A run that is refused before
    then publishes nothing, and so cannot take the URI from one that is under way.
    """
    if remote is None:
        yield lambda _: None
        return
    publisher = (AdditionsPublisher if purpose else Publisher)(remote, path, out, purpose)
    try:
        yield publisher.start
    except BaseException as ending:
        if publisher.started or (isinstance(ending, Paused) and snapshot.is_begun(path)):
            try:
                publisher.finish()
            except DuskfallError as error:
                if isinstance(ending, Paused):
                    raise (error if isinstance(error, Overtaken) else Paused(f"{ending}\n{error}")) from None
                log.error(str(error))
        raise
    publisher.finish()
