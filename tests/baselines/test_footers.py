import pytest
from baseline_support import Site, deck, findings, result

CHECK, LATER = "approved-footer", "later/1@400x300"


@pytest.fixture
def site(tmp_path, cardgate, write):
    site = Site(tmp_path, cardgate, write)
    site.render()
    site.approve("launch", "--footer")
    site.write("cards/later.yaml", deck("Other news"))
    return site


def record(site):
    [path] = site.root.glob("baselines/footers/plain/400x300-*.json")
    return path.relative_to(site.root)


def test_it_holds_later_posts_and_survives_a_browser_update(site):
    site.edit_json(record(site), lambda footer: footer["environment"].update(browser="Chrome/1"))
    run = site.render()
    assert run.code == 0
    assert result(run, CHECK, LATER).items() >= {"outcome": "pass", "control": "fail"}.items()
    assert result(run, "baseline", LATER) is None


def test_a_wrong_digit_in_the_data_fails_until_it_is_approved_too(site):
    site.write("cards/later.yaml", deck(footer="555-0108 example.com"))
    run = site.render()
    assert [card["verdict"] for card in run.report["cards"] if card["id"] == LATER] == ["fail"]
    assert "555-0100" in findings(run, CHECK, LATER)[0]["message"]
    assert site.run("approve", "later", "--confirm").code == 1
    site.approve("later", "--footer")
    assert site.render().code == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("desk 14", "desk 15", "differs from the approved"),
        ("{{ frame.footer }} desk 14", "Something else entirely", "differs from the approved"),
        ("bottom: 30px", "bottom: 30px; font-size: 15px", "shaped unlike"),
        ("<footer>{{ frame.footer }} desk 14</footer>", "", "has no footer"),
    ],
)
def test_a_changed_template_fails(site, old, new, words):
    site.restyle(old, new)
    run = site.render()
    assert run.cards[LATER]["verdict"] == "fail"
    assert words in findings(run, CHECK, LATER)[0]["message"]


def test_other_data_or_another_size_is_not_held(site):
    site.write("cards/later.yaml", deck(footer="A guest post by Ada"))
    site.write("cards/wide.yaml", deck(footer="555-0108 example.com", post="size: 500x300"))
    run = site.render()
    assert run.code == 0
    assert result(run, CHECK, LATER) is None


def test_other_fonts_or_a_corrupt_record_are_unverified(site):
    site.edit_json(record(site), lambda footer: footer["environment"].update(fonts="other"))
    site.restyle("bottom: 30px", "bottom: 30px; font-size: 15px")
    assert "fonts (other then" in result(site.render(), CHECK, LATER)["reason"]
    site.write(record(site), "{")
    run = site.render()
    assert run.code == 3
    assert "is corrupt" in result(run, CHECK, LATER)["reason"]
