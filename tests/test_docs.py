"""The docs' examples run, and their tables are those of today's code."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest
import typer

from cardgate import images
from cardgate.checks.advice import ADVICE
from cardgate.checks.registry import CHECKS
from cardgate.cli import app
from cardgate.config import Config, Gate, Project
from cardgate.model.settings import Section
from cardgate.publish.destinations import bucket, command, folder, instagram, linkedin, webhook

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
EVERYTHING = "\n".join(PAGES.values())


def examples(language, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)]


def rows(page, heading):
    table = PAGES[page].partition(f"\n| {heading}")[2].partition("\n\n")[0]
    return dict(re.findall(r"^\| `([\w-]+)` \| (.*?) \|", table, re.M))


def options_by_command(group=None, prefix=""):
    found = {}
    for name, each in (group or typer.main.get_command(app)).commands.items():
        if hasattr(each, "commands"):
            found |= options_by_command(each, f"{name} ")
        else:
            spellings = (spelling for option in each.params for spelling in (*option.opts, *option.secondary_opts))
            found[prefix + name] = {spelling for spelling in spellings if spelling.startswith("--")}
    return found


def test_the_options_are_current():
    listed = re.findall(r"^\| `([\w ]+)` \|.*\|(.*)\|$", PAGES["docs/commands.md"], re.M)
    assert {name: set(re.findall(r"--[\w-]+", options)) for name, options in listed} == options_by_command()


def test_every_command_shown_exists_with_its_options():
    known = options_by_command()
    for name, rest in re.findall(
        r"(?:^|&& )cardgate ((?:ledger )?[a-z]+)([^#|>&\n]*)", "\n".join(examples("sh")), re.M
    ):
        assert set(re.findall(r"--[\w-]+", rest)) <= known[name], name + rest


def test_no_message_points_to_the_docs_which_an_installed_project_lacks():
    assert [path for path in ROOT.glob("cardgate/**/*.[pj][ys]") if "docs/" in path.read_text()] == []


def test_every_check_has_a_row():
    assert list(rows("docs/checks.md", "Check | Rejects a card when")) == [check.id for check in CHECKS]
    assert tuple(rows("docs/checks.md", "Advice")) == tuple(advice.id for advice in ADVICE)
    assert set(rows("docs/checks.md", "Check | Fails when")) == {check.id for check in images.CHECKS} | {"footer-match"}


def test_the_tables_of_defaults_are_current():
    def defaults(heading):
        return {
            key: tomllib.loads(f"x = {text.strip('`')}")["x"]
            for key, text in rows("docs/configuration.md", heading).items()
        }

    assert defaults("`[gate]` | Default") == msgspec.to_builtins(Gate())
    assert defaults("Top-level key") == {
        key: value
        for key, value in msgspec.json.decode(msgspec.json.encode(Config())).items()
        if not isinstance(value, dict)
    }


@pytest.mark.parametrize(
    "section",
    [*Section.__subclasses__(), *(kind.Settings for kind in (bucket, command, folder, webhook, instagram, linkedin))],
    ids=lambda section: section.__name__,
)
def test_every_config_key_is_documented(section):
    assert [
        key for key in section.__struct_encode_fields__ if not re.search(rf"[`\[.]{key}[`\].]|\b{key} =", EVERYTHING)
    ] == []


@pytest.mark.parametrize("example", examples("toml"), ids=lambda text: text.split()[0])
def test_each_config_example_loads(write, tmp_path, example):
    write("cardgate.toml", example)
    assert Project.find(tmp_path).config != Config()


@pytest.mark.parametrize("example", examples("python"), ids=lambda text: str(len(text)))
def test_each_python_example_runs(tmp_path, example):
    assert subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.parametrize(
    ("language", "page"),
    [("yaml", "cards"), ("csv", "cards"), ("json", "cards"), ("yaml", "templates"), ("yaml", "sizes")],
)
def test_each_deck_example_passes(cardgate, write, language, page):
    write(f"cards/launch.{language}", *examples(language, [f"docs/{page}.md"]))
    run = cardgate("render")
    assert run.code == 0, run.stdout


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
