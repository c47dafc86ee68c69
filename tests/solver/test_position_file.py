"""`duskfall solve FILE`."""

import json

import pytest

from duskfall.cli import main
from duskfall.engine.clocktower.solver import logic
from tests.analysis.helpers import command

POSITION = """\
seats: [Ada, Ben, Cleo, Dev, Esme]
me: Ada
hidden: [imp, scarletwoman]
claims:
  Ada: {role: empath, told: [{night: 1, value: 0}]}
  Ben: {role: soldier}
  Cleo: {role: fortuneteller, told: [{night: 1, seats: [Ada, Ben], value: false}]}
  Dev: {role: slayer}
  Esme: {role: mayor}
public:
  - {day: 1, by: Dev, shoot: Cleo, died: false}
  - {night: 2, died: Esme}
"""
GOOD = {"Ada": "empath", "Ben": "soldier", "Esme": "mayor"}


def written(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "position.yaml").write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POSITION, "utf-8"),
        (POSITION.replace("\n", "  \r\n"), "utf-8-sig"),
        (POSITION.replace("fortuneteller", "Fortune Teller").replace("me: Ada", "me: \uff21DA"), "utf-8"),
        (POSITION.replace("false", "No").replace("value: 0", "value: '0'"), "utf-8"),
    ],
    ids=["clean", "windows", "letter case", "words"],
)
def test_an_empaths_zero_leaves_two_deals(tmp_path, capsys, text, encoding):
    deals = [*map(json.loads, command(capsys, "solve", written(tmp_path, text, encoding)).splitlines())]
    assert sorted(deals, key=lambda deal: deal["Cleo"]) == [
        GOOD | {"Cleo": "imp", "Dev": "scarletwoman"},
        GOOD | {"Cleo": "scarletwoman", "Dev": "imp"},
    ]


def test_a_position_that_nothing_fits_prints_no_deal_and_says_so(tmp_path, capsys):
    assert main(["solve", str(written(tmp_path, POSITION.replace("imp, scarletwoman", "imp")))]) == 0
    out, err = capsys.readouterr()
    assert (out, err[:13]) == ("", "No deal fits.")


@pytest.mark.parametrize(
    ("right", "wrong", "error"),
    [
        ("role: soldier", "role: solider", "Did you mean 'soldier'"),
        ("  Ben: {role: soldier}\n", "", "Ben has none"),
        ("shoot: Cleo", "shoot: Clio", "public[0]: nobody in seats is named 'Clio'"),
        ("Dev, Esme]", "Dev, Esme, ada]", "two are named"),
        ("Dev, Esme]", "Dev]", "seats"),
        ("night: 2, died", "night: 3, died", "night 2 is next"),
        ("night: 1, value: 0", "night: 3, value: 0", "ends before night 3"),
        ("value: 0", "value: imp", "the Empath cannot be told that"),
        (", died: false", "", "public[0]: write one of"),
        ("died: Esme}", "died: Esme}\n  - {night: 3, died: Esme}", "Esme is already dead"),
        ("died: Esme}", "died: Esme}" + "\n  - {day: 2, by: Ada, nominate: Ben, died: false}" * 300, "300"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_file(tmp_path, capsys, right, wrong, error):
    message = command(capsys, "solve", written(tmp_path, POSITION.replace(right, wrong)), status=2)
    assert "position.yaml" in message
    assert error in message


def test_a_position_with_too_many_deals_is_refused(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(logic, "MOST_DEALS", 5)
    assert "list fewer roles" in command(capsys, "solve", written(tmp_path, POSITION), status=2)


@pytest.mark.parametrize("flags", [["--day", "1"], ["--as", "Ada"], ["--matches", "1"], ["--format", "csv"]])
def test_a_flag_that_a_position_cannot_use_is_refused(tmp_path, capsys, flags):
    assert flags[0] in command(capsys, "solve", written(tmp_path, POSITION), *flags, status=2)
