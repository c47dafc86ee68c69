"""Games as a workload. A planner says which: a tournament's, forks, or those of people."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path

from duskfall.actors.audience import LobbyAddress
from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.tokens import Vocabulary, load_vocabulary
from duskfall.actors.protocol import Protocol
from duskfall.cluster.fleet.runtime import check_machine, cluster_address, ray_session
from duskfall.cluster.jobs.inside import durable_path
from duskfall.cluster.ledger.call_export import export_trials, export_unfinished
from duskfall.cluster.ledger.export import export_batch
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.schedule import StoredSchedule
from duskfall.cluster.ledger.store import pausing_if_unwritable
from duskfall.cluster.log import log
from duskfall.cluster.run import runner
from duskfall.cluster.run.interrupts import run_in_thread
from duskfall.cluster.run.progress import Progress
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Estimate, Interval, Load, Session, Task, Terms, Workload
from duskfall.config.kept import keep_config
from duskfall.config.tournament import Config, ConfigSource, describe, load_config, own_bots, refuse_people
from duskfall.engine.editions import is_retired
from duskfall.engine.spec import GameSpec
from duskfall.errors import DuskfallError, Paused
from duskfall.workloads.games import folder_protocol
from duskfall.workloads.games.dispatcher import GameDispatcher
from duskfall.workloads.games.failures import write_reports
from duskfall.workloads.games.forecast import Forecaster, from_games
from duskfall.workloads.games.trial_tasks import trial_tasks
from duskfall.workloads.scheduling import sizes
from duskfall.workloads.scheduling.admission import Admission
from duskfall.workloads.scheduling.planner import Fixed, Planner

MakePlanner = Callable[[Config, StoredSchedule], Planner]

_MANY_MATCHES = 50_000


def planner_for(config: Config, stored: StoredSchedule) -> Planner:
    """The sequential ones are imported on use, as they bring in the numerical libraries."""
    if config.schedule.kind == "duel":
        from duskfall.workloads.scheduling.duel import Duel

        return Duel(config, stored)
    if config.schedule.kind == "adaptive":
        from duskfall.workloads.scheduling.adaptive import Adaptive

        return Adaptive(config, stored)
    return Fixed(config, stored)


def run(
    config: ConfigSource,
    out: Place,
    *,
    address: str | None = None,
    ledger: Place | None = None,
    publish: Place | None = None,
    drop: str | Sequence[str] = (),
) -> str | None:
    """Plays the tournament in `config` (a YAML file, or a mapping of the same keys) into the folder `out`.

    Calling it again carries on from the very call at which it stopped. `address` joins a Ray cluster instead
    of starting a private one. `ledger` keeps the ledger in another folder, for results on a network disk.
    `publish` is a URI to keep a copy of the run at, and to restore it from if `out` has no ledger. `drop` names
    games that failed or were set aside, whose matches are to be given up.

    Returns a duel's verdict, or what ended an adaptive schedule, as a sentence.

    Raises InputError for something to correct, Paused when the run can be resumed, and DuskfallError if a
    game failed.
    """
    return runner.run(tournament(config, out, address, drop), ledger=ledger, publish=publish)


def tournament(config: ConfigSource, out: Place, address: str | None = None, drop: str | Sequence[str] = ()) -> "Games":
    refuse_people(settings := load_config(config, script=folder_protocol.played_script(Path(out))), config)
    return Games(settings, config, out, address, drop)


class Games(Workload):
    unit = "game"

    def __init__(
        self,
        config: Config,
        source: ConfigSource,
        out: Place,
        address: str | None = None,
        drop: str | Sequence[str] = (),
        make_planner: MakePlanner = planner_for,
    ) -> None:
        """`config` is what was read from `source`."""
        own = own_bots(config, source)
        entrants = [each.with_own_bot(own.get(each.name)) for each in config.everyone]
        terms = Terms(describe(source), entrants, config.budget_usd, config.concurrency, config.max_fallback_rate)
        super().__init__(durable_path(Path(out), "--out"), terms)
        self.config, self._source, self._make_planner = config, source, make_planner
        self._address = cluster_address(address)
        self._dropped = (drop if isinstance(drop, str) else " ".join(drop)).replace(",", " ").split()
        self._wanted: Callable[[GameSpec], bool] = lambda _: True
        self._specs: list[GameSpec] = []
        self._dispatcher: GameDispatcher | None = None
        self._forecasters: dict[str, Forecaster] = {}

    def prepare(self) -> None:
        if self._address in (None, "", "local"):
            check_machine()

    async def open(self, ledger: Ledger) -> set[str]:
        if edition := folder_protocol.played_edition(ledger.store.path):
            self._wanted = lambda _: not is_retired(edition)
            if "edition" not in self.config.model_fields_set:
                self.config = load_config(self._source, edition, folder_protocol.played_script(self.out))
        config = self.config
        folder_protocol.check_unchanged(ledger.store, config, self.terms.source, self.out)
        await ledger.schedule.drop(self._dropped)
        if config.matches * max(len(config.entrants) - 1, 1) ** 2 >= _MANY_MATCHES:
            log.info("building a large schedule, which can take minutes")
        self.planner = self._make_planner(config, ledger.schedule)
        self.planner.check_unchanged(self.terms.source, self.out)
        self.retry_note = Prompter(config.protocol).retry
        needed = self.planner.needed()
        return needed | {overseer for name, overseer in config.overseers.items() if name in needed}

    def trial(self) -> Sequence[Task]:
        names = [each.name for each in self.config.everyone if each.model]
        played = {name: {each.id: each for each in self.config.protocols_of(name)} for name in names}
        protocols = {key: each for own in played.values() for key, each in own.items()}
        return [
            _only_for({name for name in names if key in played[name]}, task)
            for key, each in protocols.items()
            for task in trial_tasks(each, self._vocabulary)
        ]

    async def estimate(self, entrant: Entrant, trial: Sequence[CallRecord]) -> Estimate:
        """An opponent that plays under several protocols has the range that spans them all."""
        each = [await self._estimate(protocol, entrant, trial) for protocol in self.config.protocols_of(entrant.name)]
        lowest = min((estimate.low for estimate in each), key=_size)
        return max(each, key=lambda estimate: _size(estimate.high))._replace(low=lowest)

    async def _estimate(self, protocol: Protocol, entrant: Entrant, trial: Sequence[CallRecord]) -> Estimate:
        measured = from_games(self.out, protocol, entrant.name)
        if measured and (measured.high.usd is not None or not entrant.tariff):  # It may have had no price then.
            return measured
        if protocol.id not in self._forecasters:
            self._forecasters[protocol.id] = Forecaster(protocol, self._vocabulary)
        return await self._forecasters[protocol.id].forecast(entrant, trial)

    def progress(self) -> tuple[int, int]:
        return self.planner.games()

    def shares_left(self) -> Mapping[str, float]:
        return self.planner.teams_left()

    def interval(self) -> Interval | None:
        return self.planner.interval()

    def outlook(self) -> list[str]:
        config = self.config
        count = f"up to {sizes.most_games(config):,}" if config.schedule.sequential else f"{self.progress()[1]:,}"
        own = [f"Those of {arm} are under protocol {each.id}." for arm, each in config.arm_protocols.items()]
        return [f"{count} games of {config.game}, protocol {config.protocol.id}.", *own, *sizes.outlook(config)]

    async def begin(self, ledger: Ledger, session: Session) -> None:
        await folder_protocol.record_protocol(ledger.store, config := self.config)
        if not config.plays_forks:
            with pausing_if_unwritable(self.out):
                keep_config(config, self.out)
        self._specs = await self.planner.begin(ledger, _dearest(session))
        self._wanted = self.planner.wants
        done, total = self.progress()
        about = {"game": config.game, "edition": config.edition, "protocol": config.protocol.id}
        log.info("tournament", **about, games=total, to_play=total - done)
        if self.planner.growing:
            log.info("the number of games is an estimate: the run stops once it has its answer")

    def work(self, session: Session) -> None:
        if self._specs:
            with ray_session(self._address) as joined:
                session.interrupts.listen()
                run_in_thread(self._play(session, joined))

    async def wind_up(self, ledger: Ledger) -> None:
        while await export_batch(ledger, ledger.store.path, self.out):
            pass
        export_trials(ledger.store, self.out)
        export_unfinished(ledger, self.out, self._wanted)
        write_reports(ledger.schedule, self.out)

    def conclude(self) -> DuskfallError | str | None:
        ending, played = self.planner.conclude(self.out), self._dispatcher
        if not (played and (played.failed or played.set_aside)):
            return ending
        if self.planner.growing:
            ending = f"{ending} The schedule cannot go past a game that has no result."
        return _unfinished(played, self.out, ending)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return load_vocabulary(self.config.memory.encoding)

    async def _play(self, session: Session, joined: bool) -> None:
        from duskfall.cluster.fleet.fleet import Fleet  # imports Ray, which `ray_session` has to do first
        from duskfall.cluster.fleet.metrics import Metrics

        config, planner = self.config, self.planner
        admission = Admission(config.budget_usd, _dearest(session), planner.games_in_match, config.overseers)
        vocabulary = self._vocabulary if any(each.entrant.model for each in session.entrants.values()) else None
        lobby = LobbyAddress(planner.lobby, config.schedule.pace_s) if planner.lobby else None
        metrics = Metrics(str(self.out.absolute())) if joined else None
        with (
            closing(Fleet(config.protocol, session.entrants, vocabulary, session.options, joined, lobby)) as fleet,
            closing(Progress(*self.progress(), self.unit, metrics)) as progress,
        ):
            self._dispatcher = GameDispatcher(
                fleet, planner, self._specs, config.concurrency, admission, progress, session.interrupts
            )
            await self._dispatcher.play(session.options.path, self.out)


def _only_for(names: set[str], task: Task) -> Task:
    return task._replace(applies=lambda entrant: entrant.name in names and task.applies(entrant))


def _size(load: Load) -> tuple[float, float]:
    return load.usd or 0.0, load.calls


def _dearest(session: Session) -> dict[str, float]:
    return {name: estimate.high.usd or 0.0 for name, estimate in session.estimates.items()}


def _unfinished(played: GameDispatcher, out: Path, ending: str | None) -> DuskfallError:
    """Names the games that were stopped while the rest played on, and says how to retry or drop them."""
    lines, failed, set_aside = [], played.failed, played.set_aside
    for games, what in (
        (failed, f"hit a bug and are not rated; the rest are in {out}. Each has a report in {out / 'failed'}."),
        (set_aside, f"were set aside, because a provider rejected one of their requests; the rest are in {out}."),
    ):
        if games:
            lines.append(f"{len(games)} of the games {what}")
            lines += (f"  {game_id}: {error}" for game_id, error in islice(games.items(), 10))
    lines.append(
        "Their calls are kept, and the same command carries them on. To give up on one, with the other "
        "unfinished games of its match, add --drop GAME_ID."
    )
    return (DuskfallError if failed else Paused)("\n".join(filter(None, [*lines, ending])))
