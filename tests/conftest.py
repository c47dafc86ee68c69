import gc
import os
import signal
import ssl
from functools import cache

import pytest

from tests.corpus import Corpus
from tests.no_ray import without_ray

# The tests' matrices are small, so further threads only spin. This must be set before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# At the default threshold, the collector walks the imported libraries over and over.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_collection_modifyitems(items):
    """The tests of clusters wait for minutes, so they start first and the rest run beside them."""
    items.sort(key=lambda item: item.path.parent.name != "jobs")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _unskipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _unskipped((yield), collector.config)


def _unskipped(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_as_at_a_terminal():
    """A shell starts a background job with SIGINT ignored, and the tests and their commands would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut could tell the difference. Commands that tests start as subprocesses still sync."""
    from duskfall.cluster.ledger.store import Store

    prepare = Store._prepare

    def prepare_unsynced(store):
        prepare(store)
        store._db.execute("PRAGMA synchronous = OFF")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        patch.setattr(Store, "_prepare", prepare_unsynced)
        yield


@pytest.fixture(scope="session", autouse=True)
def certificates_read_once():
    """Each SDK client would read them again, which takes longer than most tests do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        yield


@pytest.fixture(scope="session", autouse=True)
def vocabularies_built_once():
    """A real process builds one, which takes half a second. The files' hashes are part of the key."""
    from duskfall.actors.prompting import tokens

    build, built = tokens.tiktoken.Encoding, {}

    def encoding(name, *, pat_str, mergeable_ranks, **more):
        key = name, pat_str, id(mergeable_ranks)  # An encoding keeps its ranks, so their id is never reused.
        if key not in built:
            built[key] = build(name, pat_str=pat_str, mergeable_ranks=mergeable_ranks, **more)
        return built[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens, "data_gym_to_mergeable_bpe_ranks", cache(tokens.data_gym_to_mergeable_bpe_ranks))
        patch.setattr(tokens.tiktoken, "Encoding", encoding)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_ray():
    """A run that is called in this process plays in it. To test one on Ray, start it with `program=ON_RAY`."""
    with without_ray():
        yield


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A temporary folder that all of this run's xdist workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def corpus(run_folder):
    corpus = Corpus(run_folder / "corpus")
    yield corpus
    assert corpus.changed() == [], "A test wrote to shared games. It should ask for a copy, with `copy_to`."
