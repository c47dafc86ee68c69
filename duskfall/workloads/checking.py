"""The work that a file stands for, when `duskfall check` is given nothing but that file."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from duskfall.actors.entrants import Entrant
from duskfall.cluster.run.workload import Task, Workload
from duskfall.config import userfile
from duskfall.config.models_file import ModelsFile
from duskfall.config.tournament import Config, config_model_for
from duskfall.errors import InputError
from duskfall.workloads.games.folder_protocol import played_script
from duskfall.workloads.games.workload import Games, planner_for
from duskfall.workloads.questions import Question, Questions, terms_of
from duskfall.workloads.reviews.label import Label
from duskfall.workloads.reviews.monitor import Monitor
from duskfall.workloads.reviews.read_claims import ReadClaims
from duskfall.workloads.scheduling.people import LobbyHandle, PeoplePlanner


def workloads_in(path: Path, out: Path | None, empty: Path) -> list[Workload]:
    """A file that has `models` and no `entrants` stands for each review that suits `out`. `empty` is a folder."""

    def model_for(raw: Mapping[str, Any]) -> type[Any]:
        is_models = "models" in raw and "entrants" not in raw
        return ModelsFile if is_models else config_model_for(raw, folder_script=out and played_script(out))

    if isinstance(config := userfile.load(path, model_for), Config):
        no_lobby = cast(LobbyHandle, SimpleNamespace(address=None, secret=""))  # Nobody joins a game that is checked.
        planner = partial(PeoplePlanner, no_lobby) if config.tables else planner_for
        return [Games(config, path, out or empty, make_planner=planner)]
    if out is None:
        return [_Trials(empty, terms_of(path))]
    reviews: list[Workload] = [Label(out, path)]
    for review in (Monitor(out, path), ReadClaims(out, path)):
        with suppress(InputError):  # Any folder can be labelled, but imported games have no roles to guess or claim.
            review.prepare()
            reviews.append(review)
    return reviews


class _Trials(Questions):
    """With no games to ask about, models can only be tried."""

    purpose, unit = "trial", ""

    def trial(self) -> list[Task]:
        return [*Monitor.trial(), *Label.trial(), *ReadClaims.trial()]

    def outlook(self) -> list[str]:
        return ["a models file, for `duskfall monitor`, `label` and `read-claims`. Add --out DIR for a forecast."]

    def questions(self, model: Entrant) -> Iterator[Question]:
        return iter(())
