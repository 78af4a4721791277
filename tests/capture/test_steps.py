import json

import pytest
from command import run_cardgate

PAGE = """<!doctype html><meta name="card-size" content="500x600">
<style>body { margin: 30px; font: 18px sans-serif } button { color: #000 }
input { width: 120px; display: block } #tab:not(:target) { display: none }</style>
<h1>{{ title }}</h1>
<p>Total: <b id="total">0</b> items</p><p id="greeting"></p><p id="tab">Second tab</p>
<h2>Add</h2><button onclick="total.textContent = +total.textContent + 10">Add</button>
<button aria-label="Load" onclick="setTimeout(() => greeting.textContent = 'Loaded late', 200)">Go</button>
<button disabled>Pay</button><button>Twin</button><button>Twin</button>
<span style="position: relative"><button>Under</button><span style="position: absolute; inset: -9px"></span></span>
<label>Hotel name <input value="old" oninput="greeting.textContent = `Hello ${this.value}!`"></label>
<input aria-label="Key" type="password"><input aria-label="Contact" type="email"><input aria-label="Fixed" readonly>
<p onclick="greeting.textContent = 'Tapped'">Plain words</p>
<a href="assets/next.html">Next</a> <a href="assets/gone.html">Broken</a>"""
NEXT = '<body style="margin: 30px; background: #cfe"><h1>The next page</h1>'


def typed(target, text):
    return {"type": {"target": target, "text": text}}


GOOD = {
    "click": [{"click": "add"}, {"click": "Add"}, {"expect": "Total: 20 items"}],
    "late": [{"click": "Load"}, {"expect": "Loaded late"}],
    "text": [{"click": "Plain words"}, {"expect": "Tapped"}],
    "type": [typed("Hotel name", "Ada"), {"expect": "Hello Ada!"}],
    "link": [{"click": "Next"}, {"expect": "The next page"}],
    "navigate": [{"navigate": "assets/next.html"}, {"navigate": "assets/next.html#a"}, {"expect": "next page"}],
    "fragment": [{"navigate": "#tab"}, {"expect": "Second tab"}],
}
BAD = {
    "missing": ([{"click": "Subtract"}], 'Nothing is named "Subtract"'),
    "twins": ([{"click": "Twin"}], '2 things are named "Twin"'),
    "disabled": ([{"click": "Pay"}], "it is disabled"),
    "covered": ([{"click": "Under"}], "something lies over it"),
    "readonly": ([typed("Fixed", "x")], "it takes no text"),
    "button": ([typed("Load", "x")], "it takes no text"),
    "prefix": ([{"click": "Add"}, {"expect": "Total: 1"}], 'which reads "Steps Total: 10 items'),
    "hidden": ([{"expect": "Second tab"}], "is not on the page"),
    "outside": ([{"navigate": "https://example.invalid/"}], "outside the project"),
    "absent": ([{"navigate": "assets/gone.html"}], "no such file"),
    "dotfile": ([{"navigate": "../.secret.html"}], "dotfiles"),
}
OTHERS = {
    "secret": [typed("Key", "hunter2"), typed("Contact", "ada@example.com"), {"expect": "Welcome"}],
    "onward": [{"click": "Subtract"}, {"click": "Add"}],
    "broken": [{"click": "Broken"}],
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("steps")
    files = {"templates/app.html": PAGE, "cards/assets/next.html": NEXT, ".secret.html": NEXT, "cardgate.toml": ""}
    for name, steps in (GOOD | OTHERS | {name: steps for name, (steps, _) in BAD.items()}).items():
        files[f"cards/{name}.json"] = json.dumps({"template": "app", "slides": [{"title": "Steps", "steps": steps}]})
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    run = run_cardgate("render", "--format", "json", cwd=root)
    return root / "out", {card["post"]: card for card in run.report["cards"]}


def faults(card):
    return [finding["message"] for finding in card["findings"] if finding["check"] == "steps"]


def test_steps_are_carried_out_and_the_last_frame_is_the_card(project):
    out, cards = project
    for name, steps in GOOD.items():
        card = cards[name]
        assert card["verdict"] == "pass", card["findings"]
        assert [step["done"] for step in card["steps"]] == [True] * len(steps)
        assert (out / card["steps"][-1]["image"]).read_bytes() == (out / card["image"]).read_bytes(), name
    first, second, _ = cards["click"]["steps"]
    assert first["observed"] == 'Clicked the button "add".'
    assert (out / first["image"]).read_bytes() != (out / second["image"]).read_bytes()
    assert cards["type"]["steps"][0]["observed"] == 'Typed "Ada" into the textbox "Hotel name".'


def test_a_step_that_cannot_be_done_is_a_finding(project):
    _, cards = project
    for name, (_, words) in BAD.items():
        assert cards[name]["verdict"] == "fail", cards[name]["findings"]
        assert words in faults(cards[name])[0]
    assert [step["done"] for step in cards["onward"]["steps"]] == [False, True]
    assert cards["broken"]["verdict"] == "fail"


def test_secrets_that_were_typed_are_not_written_down(project):
    out, cards = project
    assert "<redacted>" in cards["secret"]["steps"][0]["observed"]
    for file in out.rglob("*.json"):
        assert "hunter2" not in file.read_text() and "ada@example.com" not in file.read_text()


def test_steps_that_never_finish_are_unverified(cardgate, write):
    write("cardgate.toml", "deadline = 2")
    write("templates/app.html", '<meta name="card-size" content="300x200"><button onclick="for (;;);">Hang</button>')
    write("cards/hang.yaml", "template: app\nslides:\n  - steps:\n      - click: Hang")
    assert cardgate("render").code == 3
