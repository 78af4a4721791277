"""First steps at the command line, and the slips that are made there."""

import re

import pytest
from typer.testing import CliRunner

from cardgate.cli import app
from cardgate.config import Project
from cardgate.model.errors import UsageError
from cardgate.publish import destinations

SIZE = '<meta name="card-size" content="600x400">'
BODY = '<body style="margin: 40px; font: 40px sans-serif">'
PAGE = f"{SIZE}{BODY}Hello there"


def test_a_misnamed_date_column_publishes_nothing_early(cardgate, write, tmp_path):
    write("templates/t.html", SIZE + BODY + "{{ title }}")
    write("cards/week.csv", "post,template,title,Publish Date\nlater,t,Hello,2999-02-01\nnow,t,Hello,\n")
    run = cardgate("publish")
    assert (run.code, "Rename it to `date`" in run.stdout) == (1, True)
    assert [path.name for path in tmp_path.glob("published/*")] == ["now"]


def test_init_warns_of_the_samples_and_ignores_what_it_should(cardgate, write, tmp_path):
    assert "only to a folder" in cardgate("init").stdout
    assert (tmp_path / ".gitignore").read_text().split() == ["out/", ".cardgate/"]
    mine = write(".gitignore", "mine")
    assert (cardgate("init").code, mine.read_text()) == (0, "mine")
    assert [cardgate("init", folder).code for folder in ("cards", "cards/new")] == [2, 2]
    assert not (tmp_path / "cards/new").exists()


@pytest.mark.parametrize("out", ["cards", "cards/out", "templates", "published", "x/../published/a", "link"])
def test_the_output_stays_out_of_the_projects_folders(write, tmp_path, out):
    write("cards/a.html", PAGE)
    (tmp_path / "link").symlink_to("cards")
    with pytest.raises(UsageError, match="cannot be the output folder"):
        Project.find(tmp_path).out(tmp_path / out)


@pytest.mark.parametrize("command", ["render", "publish"])
@pytest.mark.parametrize("slip", [("--out", "cards"), ("--size", "1080"), ("--size", "instagarm")])
def test_a_bad_option_stops_the_run_before_it_writes(cardgate, write, tmp_path, command, slip):
    write("cards/a.html", PAGE)
    run = cardgate(command, *slip)
    assert (run.code, slip[0] in run.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.html", "cards"]


@pytest.mark.parametrize("out", ["out", "."])
def test_rendering_the_whole_project_twice_finds_the_same_cards(cardgate, write, out):
    write("cardgate.toml", "")
    write("templates/t.html", "{{ title }}")
    write("a.html", PAGE)
    for command in ("publish", "render"):
        run = cardgate(command, ".", "--out", out if command == "render" else "out", "--format", "json")
        assert (run.code, list(run.cards)) == (0, ["a/1@600x400"])
    assert list(cardgate("render", ".", "--out", out, "--format", "json").cards) == ["a/1@600x400"]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('[templates.a]\n[templates."b.c"]\nselecter = "p"\n[templates.d]', "`templates.b.c`. Did you mean `selector`"),
        ('[templates.a]\ngate = {margin = 1, band_gap = "x"}', "`templates.a.gate.band_gap`"),
        ("[templates.a]\ngate = {margins = 1}", "unknown key `margins` - at `templates.a.gate`"),
        ('[frame]\nsite = "a"\nphone = 5', "`frame.phone`"),
        ('[frame]\ntimezone = "UTC"', "Move it above the first"),
        ("[frame]\ndeadline = 30", "Move it above the first"),
        ('[destinations.site]\nfolder = "a"\ndate_order = "dmy"', "`destinations.site`. `date_order` is a top-level"),
    ],
)
def test_a_config_mistake_is_named(write, tmp_path, config, words):
    write("cardgate.toml", config)
    with pytest.raises(UsageError, match=re.escape(words)):
        destinations.configured(Project.find(tmp_path))


def test_a_template_finds_the_assets_in_its_own_folder(cardgate, write):
    links = '<link rel="stylesheet" href="css/two.css"><link rel="stylesheet" href="shared.css">'
    write("templates/tip/index.html", SIZE + links + BODY + "{{ title }}")
    for name in ("tip/css/two.css", "shared.css"):
        write(f"templates/{name}", "body { color: navy }")
    write("cards/a.yaml", "template: tip/index\ntitle: Hello")
    run = cardgate("render")
    assert run.code == 0, run.stdout


def test_advice_is_said_once_and_a_slide_is_completed_to_a_card(cardgate, write):
    for name in "abc":
        write(f"cards/{name}.html", f'{SIZE}{BODY}<p style="color: #a0a0a0">Hello there')
    [advice] = [line for line in cardgate("render").stdout.splitlines() if line.startswith("advice")]
    assert advice.endswith("(on 3 cards)")
    assert 'Did you mean "a/1@600x400"?' in cardgate("approve", "a/1").stderr


def test_every_changed_region_counts_pixels(cardgate, write):
    dots = "".join(f'<p style="position: fixed; top: {y}px; padding: 9px; background: INK"></p>' for y in (80, 300))
    write("cards/a.html", PAGE + dots.replace("INK", "red"))
    cardgate("render")
    assert cardgate("approve", "a", "--confirm").code == 0
    write("cards/a.html", PAGE + dots.replace("INK", "blue"))
    assert cardgate("render").stdout.count("324 pixels changed at") == 2


@pytest.mark.parametrize("command", ["", "init", "render", "check", "approve", "score", "ledger list", "ledger settle"])
def test_help_shows_no_python_types_or_doubled_brackets(command):
    shown = CliRunner().invoke(app, [*command.split(), "--help"]).output
    assert ("Usage:" in shown, re.findall(r"<list|<str>|<path>|\[\[|[{}]", shown)) == (True, [])
