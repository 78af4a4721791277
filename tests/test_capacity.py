"""`capacity` says what fits before anyone writes it."""

from sample_cards import page

PROSE = "Bring a warm coat and two litres of water, because the path above the quarry has no shelter and no shop. " * 9
TEMPLATE = page("<h1>{{ title }}</h1><p style='white-space:nowrap'>{{ note|default('') }}</p>")


def test_prose_at_the_capacity_passes_and_half_as_much_again_does_not(cardgate, write):
    write("templates/t.html", TEMPLATE)
    write("cards/week.csv", "post,template,title,note\na,t,Hello,A note\nb,t,Good morning,Another note")
    found = {each["field"]: each for each in cardgate("capacity", "--format", "json").report["capacities"]}
    assert [
        (each["template"], each["size"], each["breaks_first"] in ("margins", "off-frame")) for each in found.values()
    ] == [("t", "600x400", True)] * 2
    assert (found["title"]["survives"]["empty"], found["note"]["survives"]["empty"]) == (None, True)
    assert (found["title"]["survives"]["long_word"], found["title"]["survives"]["cjk"]) == (False, True)
    assert "title" in cardgate("capacity").stdout.partition("it breaks with one long word")[0]
    for field, capacity in found.items():
        for share in (1, 1.5):
            words = {
                "title": "Good morning",
                "note": "Another note",
                field: PROSE[: int(share * capacity["characters"])],
            }
            write(f"tried/{field}-{share}.yaml", f"template: t\ntitle: {words['title']}\nnote: {words['note']}")
    verdicts = {
        card["post"]: card["verdict"] for card in cardgate("render", "tried", "--format", "json").report["cards"]
    }
    assert verdicts == {"title-1": "pass", "title-1.5": "fail", "note-1": "pass", "note-1.5": "fail"}


def test_a_long_sheet_gives_what_its_fullest_passing_row_does_without_capturing_the_rest(cardgate, write, tmp_path):
    write("templates/t.html", TEMPLATE)
    header, fullest = "post,template,title,note\n", "full,t,Good morning to you,A rather longer note\n"
    short = "".join(f"s{number},t,Hello,Note {number}\n" for number in range(500))
    overlong = "".join(f'long{number},t,"{PROSE[: 300 + number]}","{PROSE[:200]}"\n' for number in range(2))
    write("one/week.csv", header + fullest)
    write("many/week.csv", header + short + overlong + fullest)
    found = [cardgate("capacity", folder, "--format", "json").report["capacities"] for folder in ("one", "many")]
    assert found[0] == found[1] != []
    assert len(list((tmp_path / ".cardgate/cache").iterdir())) < 500


def test_with_nothing_to_measure_it_says_why(cardgate, write):
    write("cards/ready.html", page("<h1>Hello</h1>"))
    write("cards/broken.yaml", "template: nonesuch\ntitle: Hello")
    run = cardgate("capacity")
    assert (run.code, "no field to measure" in run.stdout, "nonesuch" in run.stdout) == (3, True, True)
