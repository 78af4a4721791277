import io
import json
import os
import shutil

import jsonschema
import pytest
from baseline_support import CARD, TEMPLATE, Site, deck
from command import run_cardgate
from PIL import Image
from report_schema import PUBLISHED, schema

from cardgate.store.files import sha256

REPORT, IMAGE = "out/report.json", "images/launch/01-400x300.png"


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """A pass, a failure, an unverified card and a bad deck, in that order."""
    root = tmp_path_factory.mktemp("audit")
    decks = {"launch": deck(), "long": deck("Unbreakable" * 9), "new": deck(post="baseline: true"), "odd": "slides: ["}
    for folder in ("cards", "templates"):
        (root / folder).mkdir()
    (root / "templates/plain.html").write_text(TEMPLATE)
    for name, content in decks.items():
        (root / f"cards/{name}.yaml").write_text(content)
    assert run_cardgate("render", cwd=root).code == 1
    return root


@pytest.fixture
def site(rendered, tmp_path, cardgate, write):
    shutil.copytree(rendered, tmp_path, dirs_exist_ok=True)
    return Site(tmp_path, cardgate, write)


def rejection(run):
    [card] = run.report["cards"]
    assert (run.code, card["results"][0]["check"]) == (1, "audit")
    return " ".join(finding["message"] for finding in card["findings"])


def test_the_schema_is_current():
    assert PUBLISHED.read_text() == schema(), "Run `python tests/support/report_schema.py`."
    jsonschema.Draft202012Validator.check_schema(json.loads(schema()))


def test_real_reports_satisfy_the_schema(site):
    site.approve()
    site.approve("new", "--reason", "Seen")
    site.write("cards/launch.yaml", deck("Hullo", slide="steps: [expect: Hullo]"))
    report, published = site.render().report, json.loads(PUBLISHED.read_text())
    assert report["cards"][0]["comparisons"] and report["cards"][0]["steps"] and report["cards"][2]["sign_off"]
    for each in (report, site.check(f"out/{IMAGE}").report, site.check("out/manifest.json").report):
        jsonschema.validate(each, published)
    report["cards"][0]["results"][0]["outcome"] = "unverified"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, published)


def test_the_same_evidence_gives_the_same_bytes_and_check_writes_nothing(site):
    before, written = site.snapshot(), (site.root / REPORT).read_text()
    assert site.check().stdout == written
    assert site.check(REPORT).stdout == written
    assert site.snapshot() == before
    assert site.render().stdout == written  # from the kept verdicts


def test_a_report_alone_is_held_to_itself_and_says_so(site):
    site.write("copy/report.json", json.dumps(site.check().report, indent=2).encode("utf-16"))
    run = site.check("copy/report.json")
    assert run.report["summary"] == {"passed": 1, "failed": 2, "unverified": 1}
    assert "nothing was measured again" in run.report["notes"][0]


def first(report):
    return report["cards"][0]["results"][0]


INCONSISTENT = {
    'its verdict is "pass", but its cards': lambda report: report.update(verdict="pass"),
    "summary does not follow": lambda report: report["summary"].update(failed=0),
    'its results make it "fail"': lambda report: report["cards"][1].update(verdict="pass"),
    'says "pass" of 5, which must be at most 0': lambda report: first(report).update(measurement=5),
    "without a measurement": lambda report: first(report).pop("threshold"),
    "control did not fail": lambda report: first(report).update(control="pass"),
    "a reason and no measurement": lambda report: report["cards"][2]["results"][0].update(outcome="unverified"),
    "it has no results": lambda report: report["cards"][0].update(results=[]),
    "unknown field `score`": lambda report: report["cards"][0].update(score=9),
    "is an opinion": lambda report: first(report).update(details={"overall_grade": "A"}),
    "outside its folder": lambda report: report["cards"][0]["files"][1].update(path="../cardgate.toml"),
    "for another image": lambda report: report["cards"][2].update(sign_off={"sha256": "0", "reason": "x", "by": ""}),
    "there is no format 0": lambda report: report.update(schema_version=0),
}


@pytest.mark.parametrize("words", INCONSISTENT)
def test_an_inconsistent_report_is_rejected_without_its_evidence(site, words):
    shutil.copy(site.root / REPORT, site.root / "report.json")
    site.edit_json("report.json", INCONSISTENT[words])
    assert words in rejection(site.check("report.json"))


def drop_rejects(report):
    report.update(cards=report["cards"][:1], verdict="pass", summary={"passed": 1, "failed": 0, "unverified": 0})


def raise_thresholds(report):
    card = report["cards"][1]
    for each in card["results"]:
        each.update(outcome="pass", threshold=each["measurement"], control="fail")
    card.update(verdict="pass", findings=[])
    report["summary"].update(passed=2, failed=1)


def sign_for_someone(report):
    card = report["cards"][2]
    card.update(verdict="pass", findings=[], sign_off={"sha256": card["sha256"], "reason": "Fine", "by": "Ada"})
    report["summary"].update(passed=2, unverified=0)


@pytest.mark.parametrize(
    ("forge", "words"),
    [(drop_rejects, "not in the report"), (raise_thresholds, "check says pass"), (sign_for_someone, "sign_off")],
)
def test_a_consistent_forgery_is_rejected_by_measuring_again(site, forge, words):
    site.edit_json(REPORT, forge)
    assert words in rejection(site.check(REPORT))


def test_what_is_not_a_report(site):
    site.edit(REPORT, '"verdict":"fail"', '"verdict":"pass","verdict":"fail"')
    assert '"verdict" is given twice' in rejection(site.check(REPORT))
    for content in ("[]", "{", "[" * 100_000, '{"schema_version": 1, "tool": "\\ud800"}'):
        site.write(REPORT, content)
        assert "not a cardgate report" in rejection(site.check(REPORT))
    site.write(REPORT, '{"schema_version": 2}')
    assert site.check(REPORT).code == 3


def sparse(path):
    with path.open("wb") as file:
        file.truncate(25_000_001)


@pytest.mark.parametrize(
    ("replace", "words"),
    [
        (lambda path: path.write_bytes(b"other"), "has changed"),
        (lambda path: path.symlink_to("../../../kept.png"), "is a link"),
        (lambda path: path.touch(), "is empty"),
        (os.mkfifo, "not a regular file"),
        (sparse, "over 25 MB"),
    ],
)
def test_evidence_is_read_only_from_sound_files(site, replace, words):
    (site.root / "out" / IMAGE).rename(site.root / "kept.png")
    replace(site.root / "out" / IMAGE)
    assert words in rejection(site.check(REPORT))
    assert words in site.check().cards[CARD]["results"][0]["reason"]


def test_a_manifest_cannot_lead_outside_or_to_a_bomb(site):
    def point_at(**file):
        site.edit_json("out/manifest.json", lambda all: all["posts"][0]["entries"][0]["capture"]["image"].update(file))
        return site.check().cards[CARD]["results"][0]["reason"]

    shutil.copy(site.root / "out" / IMAGE, site.root / "kept.png")
    assert "not a path inside" in point_at(path="../kept.png")
    assert "not a path inside" in point_at(path=str(site.root / "kept.png"))
    bomb = io.BytesIO()
    Image.new("1", (9000, 9000)).save(bomb, "png")
    site.write("out/bomb.png", bomb.getvalue())
    assert "megapixels" in point_at(path="bomb.png", sha256=sha256(bomb.getvalue()))
