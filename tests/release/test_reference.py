"""The manual's reference is what the code says, and the code describes every flag, key, table and column."""

import click
import pytest
from pydantic import Field

from duskfall.actors.treatments import OwnMemory
from tests.release.names import config_keys, exists, shown, tables
from tests.release.reference import PAGES, ROOT, flag_line, key_line, table_section, tables_page


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_page_is_current(path):
    page = path.read_text(encoding="utf-8")
    assert page == PAGES[path](page), "run `make docs`"


def test_the_pages_promise_every_column_and_key():
    names = {name for path in PAGES for name in shown(path.read_text(encoding="utf-8"))}
    public = {table: columns for table, columns in tables().items() if not table.startswith("fitted_")}
    assert {f"column {table}.{column}" for table in public for column in public[table]} <= names
    assert {f"key {path[-1]}" for path in config_keys("tournament") if "storyteller" in path} <= names
    assert all(map(exists, names))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "needs a description"),
        ("Each `treatment`.", "describe {'value'}"),
        ("Each `treatment`.\n- The rest: as in `seats`.", "describe {'value'}"),
        ("Each `treatment`.\n- `value`, `weight`: Its text.", "has no column {'weight'}"),
    ],
)
def test_a_column_that_is_undescribed_or_gone_is_refused(text, said):
    with pytest.raises(AssertionError, match=said):
        table_section("treatments", {"treatments": text, "seats": "Each seat."}, ["entrant"])


def test_an_undescribed_table_flag_or_key_is_refused():
    with pytest.raises(AssertionError, match="lie_rates"):
        tables_page((ROOT / "docs/tables.md").read_text(encoding="utf-8").replace("### `lie_rates`", ""))
    with pytest.raises(AssertionError, match="--fly needs a description"):
        flag_line(click.Option(["--fly"]))
    with pytest.raises(AssertionError, match="`speed` needs a description"):
        key_line("speed", Field(1), [], set())
    block = Field(None, description="Its `threshold` or `short_term`.")
    block.annotation = OwnMemory
    with pytest.raises(AssertionError, match="long_term"):
        key_line("memory", block, [], set())
