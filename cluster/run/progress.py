"""Reports how far any paid work has got: as a bar on a terminal, and otherwise in the log and a job's figures."""

import sys
import time
from collections import Counter
from math import inf
from typing import TYPE_CHECKING

from tqdm import tqdm

from duskfall.cluster.jobs.inside import job_id
from duskfall.cluster.jobs.report import Figures
from duskfall.cluster.ledger.ledger import Status
from duskfall.cluster.log import log

if TYPE_CHECKING:
    from duskfall.cluster.fleet.metrics import Metrics

_REPORT_S = 15.0
_JOB_REPORT_S = 5.0


class Progress:
    """A bar on a terminal; elsewhere, a line now and then and one at the end."""

    def __init__(self, done: int, total: int, unit: str = "game", metrics: "Metrics | None" = None) -> None:
        self._before, self._done, self._total = done, done, total
        self._metrics = metrics
        self._bar = tqdm(total=total, initial=done, unit=unit, file=sys.stderr, disable=None, smoothing=0)
        self._interval = _JOB_REPORT_S if job_id() else _REPORT_S
        self._status: Status | None = None
        self._nodes = 0
        self._started: float | None = None
        self._reported = -inf
        self._errors: Counter[str] = Counter()
        self._noticed: set[str] = set()
        self._warned: dict[str, float] = {}

    def unit_done(self) -> None:
        self._done += 1
        self._bar.update()

    def expect(self, total: int) -> None:
        """A schedule that follows results revises its total as it goes."""
        self._total = self._bar.total = total

    def update(self, status: Status, playing: int, nodes: int) -> None:
        now, calls = time.monotonic(), status.outcomes.total()
        self._status, self._nodes = status, nodes
        if playing and self._started is None:
            self._started = now
        self._bar.set_postfix_str(f"{playing} in play" + (f", {calls} calls, ${status.spent:.2f}" if calls else ""))
        self._report(status, playing, now - self._reported > self._interval)
        for notice in status.notices:
            if notice not in self._noticed:
                self._noticed.add(notice)
                log.warning(notice)
        for entrant, last in status.last_errors.items():
            errors = status.outcomes[entrant, "provider_error"]
            if errors != self._errors[entrant] and now - self._warned.get(entrant, -_REPORT_S) >= _REPORT_S:
                self._errors[entrant], self._warned[entrant] = errors, now
                log.warning("provider errors", entrant=entrant, so_far=errors, last=last)

    def close(self) -> None:
        if self._status:
            self._report(self._status, 0, True)
        self._bar.close()

    def _report(self, status: Status, playing: int, aloud: bool) -> None:
        figures = Figures(
            done=self._done,
            scheduled=self._total,
            in_play=playing,
            nodes=self._nodes,
            calls=status.outcomes.total(),
            spent_usd=round(status.spent, 4),
        )
        if self._started is not None and (finished := self._done - self._before):
            elapsed = time.monotonic() - self._started
            figures.left_s = seconds_left(elapsed, finished, playing, self._total - self._done)
        known = figures.model_dump(exclude_none=True)
        if self._metrics:
            self._metrics.publish(known, status)
        if aloud and self._bar.disable:
            self._reported = time.monotonic()
            log.info("progress", **known)
            figures.announce()


def seconds_left(elapsed: float, finished: int, playing: int, unfinished: int) -> int:
    """Estimates the time left. Games in play count as half played, or the first to end would make it far too long."""
    return round(elapsed * max(unfinished - playing / 2, 0) / (finished + playing / 2))
