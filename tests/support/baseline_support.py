"""A one-template project for the baseline, brand and audit tests."""

import json

CARD = "launch/1@400x300"
TEMPLATE = """<!doctype html><meta name="card-size" content="400x300">
<style>
  body { margin: 0; padding: 30px; background: #ffffff; color: #111111; font: 20px sans-serif }
  h1 { margin: 0; font-size: 32px; color: #1a56db }
  .bar { width: 80px; height: 10px; margin: 10px 0; background: #1a56db }
  footer { position: absolute; bottom: 30px }
</style>
<h1>{{ title }}</h1><div class="bar"></div><p class="stamp">{{ stamp|default("Monday") }}</p>
<footer>{{ frame.footer }} desk 14</footer>"""


def deck(title="Hello", footer="555-0100 example.com", post="", slide=""):
    return f'template: plain\n{post}\nframe: {{footer: "{footer}"}}\nslides:\n  - title: {title}\n    {slide}\n'


class Site:
    def __init__(self, root, run, write):
        self.root, self.run, self.write = root, run, write
        write("cardgate.toml", "")
        write("templates/plain.html", TEMPLATE)
        write("cards/launch.yaml", deck())

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def restyle(self, old, new):
        self.edit("templates/plain.html", old, new)

    def edit_json(self, name, change):
        document = json.loads((self.root / name).read_text())
        change(document)
        self.write(name, json.dumps(document))

    def render(self):
        return self.run("render", "--format", "json")

    def check(self, *paths):
        return self.run("check", *paths, "--format", "json")

    def approve(self, *arguments):
        done = self.run("approve", *(arguments or [CARD]), "--confirm")
        assert done.code == 0, done
        return done

    def snapshot(self, folder="."):
        return {path: path.is_file() and path.read_bytes() for path in (self.root / folder).rglob("*")}


def result(run, check, card=CARD):
    return next((each for each in run.cards[card]["results"] if each["check"] == check), None)


def findings(run, check, card=CARD):
    return [each for each in run.cards[card]["findings"] if each["check"] == check]
