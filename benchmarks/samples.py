"""Generates the cards that the benchmarks capture."""

import csv
import random
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

WORDS = (  # noqa: SIM905
    "quiet morning notes about small teams shipping careful work every week with fewer meetings better coffee "
    "long walks clear writing simple tools honest numbers local markets fresh bread garden paths winter light"
).split()
SIZES = ((1080, 1350), (1080, 1080), (1200, 630), (1080, 1350), (1080, 1920), (1280, 720))
PHOTOS = 8
PHONE_PHOTOS = 20

PAGE = """<!doctype html><meta charset="utf-8"><meta name="card-size" content="{width}x{height}"><style>
*{{box-sizing:border-box;margin:0}}
body{{width:{width}px;height:{height}px;padding:72px;display:flex;flex-direction:column;gap:28px;
font:30px/1.35 Inter,sans-serif;color:{color};background:{background}}}
h1{{font-size:72px;line-height:1.08}} li{{margin:8px 0}}
.pill{{align-self:start;padding:8px 22px;border:2px solid;border-radius:40px;font-size:24px}}
footer{{margin-top:auto;display:flex;justify-content:space-between;font-size:26px}}
</style><p class="pill">{badge}</p><h1>{title}</h1>{body}
<footer><span>555-0100</span><span>@example</span><span>example.com</span></footer>"""


def photo(seed: int, size: tuple[int, int] = (1080, 1350)) -> Image.Image:
    """Detail at every scale, and grain, so that it costs what a photograph costs to encode."""
    noise = np.random.default_rng(seed)
    layers = [
        np.asarray(Image.fromarray(noise.integers(0, 256, (n * 5, n * 4, 3), np.uint8)).resize(size, 3)) * weight
        for n, weight in ((1, 0.3), (4, 0.1), (20, 0.04), (size[0] // 8, 0.025 if size[0] < 2000 else 0.07))
    ]
    return Image.fromarray(np.sum(layers, axis=0).astype(np.uint8))


def write_photos(folder: Path) -> None:
    (folder / "assets").mkdir(parents=True)
    for seed in range(PHOTOS):
        photo(seed).save(folder / f"assets/{seed}.jpg", quality=85)


def phrase(pick: random.Random, words: int) -> str:
    return " ".join(pick.sample(WORDS, words)).capitalize()


def gradient(pick: random.Random) -> str:
    angle, start, end = pick.randrange(110, 170), pick.randrange(360), pick.randrange(360)
    return f"linear-gradient({angle}deg,hsl({start} 60% 16%),hsl({end} 60% 30%))"


def mixed(folder: Path, count: int) -> None:
    """Ready pages in several sizes: half flat, a quarter on gradients and a quarter on photos."""
    write_photos(folder)
    pick = random.Random(1)
    for number in range(count):
        width, height = pick.choice(SIZES)
        looks = [("#222", "#faf5ea"), ("#fff", "#14161f"), ("#fff", gradient(pick))]
        color, background = pick.choice([*looks, ("#fff", f"url(assets/{number % PHOTOS}.jpg) 0/cover")])
        items = "".join(f"<li>{phrase(pick, 6)}</li>" for _ in range(3))
        body = f"<ol>{items}</ol>" if number % 3 == 0 else f"<p>{phrase(pick, 18)}.</p>"
        words = {"badge": phrase(pick, 2), "title": phrase(pick, 5), "body": body}
        html = PAGE.format(width=width, height=height, color=color, background=background, **words)
        (folder / f"{number:04}.html").write_text(html)


def web_font(path: Path) -> None:
    from fontTools.ttLib import TTFont

    font = TTFont(subprocess.check_output(["fc-match", "-f", "%{file}", "Noto Serif:bold"], text=True))
    font.flavor = "woff"
    font.save(path)


def templated(project: Path, count: int) -> None:
    """One template with a web font, and a sheet that names phone photos. `pages/` has the same cards for the peers."""
    for folder in ("cards/assets", "pages", "templates"):
        (project / folder).mkdir(parents=True)
    (project / "pages/assets").symlink_to(project / "cards/assets")
    for seed in range(min(count, PHONE_PHOTOS)):
        photo(seed, (3024, 4032)).save(project / f"cards/assets/{seed}.jpg", quality=92)
    web_font(project / "cards/assets/own.woff")
    (project / "cardgate.toml").touch()
    page = PAGE.replace("<style>", "<style>@font-face{{font-family:Own;src:url(assets/own.woff)}}h1{{font-family:Own}}")
    fixed = {"width": 1080, "height": 1350, "color": "#fff"}

    def filled(badge: str, title: str, text: str, picture: object) -> str:
        return page.format(
            **fixed, background=f"url(assets/{picture}.jpg) 0/cover", badge=badge, title=title, body=f"<p>{text}</p>"
        )

    (project / "templates/daily.html").write_text(filled("{{ badge }}", "{{ title }}", "{{ text }}", "{{ photo }}"))
    pick = random.Random(2)
    with (project / "cards/days.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["post", "template", "size", "badge", "title", "text", "photo"])
        for number in range(count):
            words = phrase(pick, 2), phrase(pick, 5), phrase(pick, 18), number % PHONE_PHOTOS
            sheet.writerow([f"day-{number}", "daily", "instagram", *words])
            (project / f"pages/{number:04}.html").write_text(filled(*words))


def plain(project: Path, count: int) -> None:
    """Small flat cards of one template, for long runs."""
    for folder in ("cards", "templates"):
        (project / folder).mkdir(parents=True)
    (project / "cardgate.toml").touch()
    fields = {"badge": "{{ badge }}", "title": "{{ title }}", "body": ""}
    (project / "templates/plain.html").write_text(
        PAGE.format(width=800, height=640, color="#222", background="#faf5ea", **fields)
    )
    pick = random.Random(3)
    rows = (f"p{number},plain,No. {number},{phrase(pick, 4)}\n" for number in range(count))
    (project / "cards/all.csv").write_text("post,template,badge,title\n" + "".join(rows))


def crowded(elements: int) -> str:
    """A card with that many small labelled cells."""
    style = "body{margin:40px;font:8px/10px Inter;display:grid;grid-template-columns:repeat(100,10px)}"
    cells = "".join(f"<i>{number % 10}</i>" for number in range(elements))
    return f'<!doctype html><meta name="card-size" content="1080x1080"><style>{style}</style>{cells}'
