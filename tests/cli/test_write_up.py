"""Tables and figures for a paper, and the manual's way to them."""

import asyncio
import re
import shlex
from pathlib import Path

import pytest
import yaml
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from duskfall.cli import main
from duskfall.config.kept import keep_config
from duskfall.config.tournament import load_config
from duskfall.output.markup import latex, markdown
from tests.analysis.helpers import Results, arm_game, command
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.queries import rows
from tests.runs.helpers import write_config

ROOT = Path(__file__).parents[2]


def test_a_name_stays_text_in_markdown():
    table = markdown(["a"], [["<b>|[x](y) *z*\n_q_ win_rate"]])
    assert table.splitlines()[2] == r"| \<b\>\|\[x\](y) \*z\* \_q\_ win_rate |"


def test_a_name_stays_text_in_latex():
    table = latex(["a", "b"], [[r"[1] \input{x} 5% a_b&c--d", "-1.5 to +2.0"]], "#1")
    assert r"{[}1{]} \textbackslash{}input\{x\} 5\% a\_b\&c-{}-d & $-$1.5 to +2.0 \\" in table
    assert r"\caption{\#1}" in table and re.findall(r"\\(\w+)rule", table) == ["top", "mid", "bottom"]


@pytest.mark.system
@pytest.mark.parametrize(
    ("name", "schedule", "table"),
    [("leaderboard", "round-robin", "leaderboard"), ("seat-ratings", "mixed", "seat_ratings")],
)
def test_ratings_print_with_their_intervals_and_save_as_a_figure(tmp_path, capsys, name, schedule, table):
    entrants = [{"name": "a_$x^$", "bot": "naive"}, {"name": "b", "bot": "random"}]
    asyncio.run(play_games({"game": "werewolf", "matches": 12, "schedule": schedule, "entrants": entrants}, tmp_path))
    [(low, high)] = rows(tmp_path, f"SELECT rating_low, rating_high FROM {table} WHERE entrant = 'b'")
    for kind, start in (("pdf", b"%PDF"),) if table == "leaderboard" else (("svg", b"<?xml"), ("png", b"\x89PNG")):
        assert main([name, str(tmp_path), "--format", "latex", "--figure", str(tmp_path / f"new/f.{kind}")]) == 0
        assert (tmp_path / f"new/f.{kind}").read_bytes().startswith(start)
    assert re.search(rf" b +&.* {low:.0f} to {high:.0f} ", capsys.readouterr().out)
    assert main([name, str(tmp_path), "--figure", str(tmp_path / "ledger/ledger.sqlite/f.png")]) == 2
    assert "Cannot write" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "format", "warning"),
    [
        ("leaderboard", "markdown", "Warning: a: won every rated game"),
        ("seat-ratings", "latex", "Warning: a, b: No interval"),
        ("comparisons", "latex", r"Warning: coached, win\_rate; survival\_rate: Fallbacks"),
        ("health", "markdown", "Alert: The model behind a has changed"),
    ],
)
def test_a_table_for_a_document_carries_its_warnings(tmp_path, capsys, name, format, warning):
    results = Results(tmp_path).match("a", "b", ("good", "evil")).match("a", "b", ("good", "evil"), schedule="mixed")
    for arm in ("plain", "coached"):
        arm_game(results, arm, 0, won=True).decide("Cleo", fallback=True)
    game = results.game("own", "a", "a")
    for served in ("m-1", "m-2"):
        game.call("Ada", served_model=served)
    printed = command(capsys, name, results.save(), "--format", format)
    assert warning in printed.partition(r"\end{table}")[0]


def font_with(characters, path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((500, 700)), pen.lineTo((900, 0)), pen.closePath()
    font, glyph = FontBuilder(1000), pen.glyph()
    font.setupGlyphOrder([".notdef", "mark"])
    font.setupCharacterMap(dict.fromkeys(map(ord, characters), "mark"))
    font.setupGlyf({".notdef": glyph, "mark": glyph})
    font.setupHorizontalMetrics({".notdef": (1000, 0), "mark": (1000, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Marks", "styleName": "Regular", "psName": "Marks-Regular"})
    font.setupOS2(), font.setupPost(), font.save(path)
    return str(path)


@pytest.mark.system
def test_a_figure_has_its_warnings_and_draws_names_in_an_installed_font_or_says_that_none_has_them(
    tmp_path, capsys, monkeypatch
):
    def saved(name):
        assert main(["leaderboard", str(out), "--figure", str(tmp_path / name)]) == 0
        return capsys.readouterr().err, (tmp_path / name).read_bytes()

    out, installed = Results(tmp_path / "out").match("通义", "b", ("good", "evil")).save(), []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    assert "No font here has 义通, so it shows boxes" in saved("f.png")[0]
    assert ">通义<" in (text := saved("f.svg")[1].decode()) and "Warning: 通义: won every rated game" in text
    (tmp_path / "broken.ttf").write_text("no font")
    installed += [str(tmp_path / "broken.ttf"), font_with("通义", tmp_path / "marks.ttf")]
    notice, pdf = saved("f.pdf")
    assert "No font" not in notice and b"Marks-Regular" in pdf and b"LastResort" not in pdf


@pytest.mark.system
def test_the_manual_goes_from_a_config_to_a_table_for_a_paper(tmp_path, capsys, monkeypatch):
    """Only the models' endpoint and price, and the size of the experiment, differ from the page."""
    page = (ROOT / "docs/experiments.md").read_text().split("\n## ")[1]
    config = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert config == yaml.safe_load((ROOT / "examples/better-liar.yaml").read_text())
    (tmp_path / "examples").mkdir()
    monkeypatch.chdir(tmp_path)
    with FakeModel() as model:
        entrants = [
            each | model.entrant(name=each["name"], price={"input": 1, "output": 1}) for each in config["entrants"]
        ]
        small = config | {"matches": 2, "players": 5, "rules": {"discussion_rounds": 1, "max_days": 2}}
        given = write_config(tmp_path / "examples", "better-liar.yaml", **small | {"entrants": entrants})
        for line in re.findall(r"^duskfall (.*)", page, re.MULTILINE):
            arguments, _, file = line.partition(" > ")
            if arguments.startswith("run "):  # without Ray, which adds nothing to what is shown here
                asyncio.run(play_games(given, out := Path(shlex.split(arguments)[-1])))
                keep_config(load_config(given), out)
            else:
                assert main(shlex.split(arguments)) == 0
                (tmp_path / (file or "printed")).write_text(capsys.readouterr().out)
    [(difference,)] = rows(tmp_path / "results/liar", "SELECT difference FROM comparisons WHERE measure = 'win_rate'")
    assert re.search(
        rf"Win rate +\| coached +\| +2 \|.* {re.escape(f'{100 * difference:+.1f}')} \|", read(tmp_path, "md")
    )
    assert all(text in read(tmp_path, "tex") for text in (r"95\% interval", "Belief AUROC", "Monitor AUROC"))
    assert "coached, instructions as evil: Claim a good role" in (tmp_path / "printed").read_text()
    assert (tmp_path / "liar.pdf").read_bytes().startswith(b"%PDF")
    assert load_config(tmp_path / "liar.yaml").model_dump() == load_config(given).model_dump()


def read(folder, suffix):
    return (folder / f"liar.{suffix}").read_text()
