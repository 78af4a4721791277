"""A shop's logo, fonts and photos on the shipped templates, with only the config and a sheet edited."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from sample_cards import detailed

FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif-Bold.ttf")
RED, GREEN, BLUE = (230, 20, 20), (20, 200, 20), (20, 20, 230)


def logo(name_color):
    letters = "".join(f'<rect x="{x}" y="20" width="40" height="60" fill="{name_color}"/>' for x in range(120, 400, 56))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100"><circle cx="50" cy="50" r="45" fill="#e8590c"/>{letters}</svg>'


def saved(image, form, **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def pixels(tmp_path, card):
    return np.asarray(Image.open(tmp_path / "out" / card["image"]).convert("RGB")).astype(int)


def near(image, color):
    return np.abs(image - color).max(axis=2) < 30


def test_a_branded_month_of_mixed_carousels_takes_only_the_config_and_a_sheet(cardgate, write, tmp_path):
    assert cardgate("init").code == 0
    write("art/logo.svg", logo("#111"))
    write("art/white.svg", logo("#fff"))
    write("art/head.ttf", FONT.read_bytes())
    write(
        "cardgate.toml",
        '[brand]\nname = "Pão"\nlogo = "art/logo.svg"\nlogo_dark = "art/white.svg"\nfont = "Liberation Sans"\n'
        'heading_font = "art/head.ttf"\n[brand.colors]\nprimary = "#e8590c"\n[columns]\nData = "date"\n"Título" = "title"\nItens = "items"\n',
    )
    rows = "w{0};cover;2027-03-0{0};Pão {0};assets/ridge.jpg;;;;\n;carousel;;Um;;a;;;\n;;;Dois;;b;;;white\n;offer;;Três;assets/ridge.jpg;;€2;;\n;closing;;Fim;;;;Venha;\n"
    write(
        "cards/month.csv",
        "post;template;Data;Título;photo;Itens.1;price;action;theme\n" + rows.format(1) + rows.format(8),
    )
    run = cardgate("render", "cards/month.csv", "--format", "json")
    assert (run.code, len(run.cards)) == (0, 10), [card["findings"] for card in run.cards.values()]
    assert {card["date"] for card in run.cards.values()} == {"2027-03-01", "2027-03-08"}
    assert all(any(each["check"] == "logo" for each in card["results"]) for card in run.cards.values())
    entries = json.loads((tmp_path / "out/manifest.json").read_text())["posts"][0]["entries"]
    assert [each["card"]["template"] for each in entries] == ["cover", "carousel", "carousel", "offer", "closing"]
    loaded = [{asset["url"] for asset in each["capture"]["assets"]} for each in entries]
    assert loaded[1:3] == [{"/_brand/heading_font.ttf", f"/_brand/{name}.svg"} for name in ("logo_dark", "logo")]
    assert tuple(pixels(tmp_path, run.cards["w1/3@1080x1350"])[700, 5]) == (255, 255, 255)


def test_a_logo_that_is_partly_lost_in_its_background_fails(cardgate, write):
    write("logo.svg", logo("#111"))
    write("cardgate.toml", '[brand]\nlogo = "logo.svg"')
    write("cards/a.yaml", "template: carousel\nslides: [{title: A, theme: dark}, {title: B, theme: white}]")
    dark, white = cardgate("render", "--format", "json").cards.values()
    assert ([each["check"] for each in dark["findings"]], white["verdict"]) == (["logo"], "pass")
    assert "logo_dark" in dark["findings"][0]["message"]


def test_a_missing_brand_file_is_named(cardgate, write):
    write("cardgate.toml", '[brand]\nfont = "fonts/gone.woff2"')
    run = cardgate("render")
    assert (run.code, '`font` under [brand] is "fonts/gone.woff2"' in run.stderr) == (2, True)


def test_photos_as_phones_make_them_come_out_upright(cardgate, write, tmp_path):
    pillow_heif.register_heif_opener()
    sideways = Image.new("RGB", (400, 300), BLUE)
    sideways.paste(RED, (0, 0, 200, 300))
    exif = Image.Exif()
    exif[0x0112] = 6
    for name, form in {"a.HEIC": "HEIF", "b.tif": "TIFF", "c.webp": "WEBP", "d.jpg": "JPEG"}.items():
        write(f"cards/{name}", saved(sideways, form, exif=exif.tobytes() if form != "TIFF" else exif))
    write("templates/t.html", '<body style="margin:0"><img src="{{ photo }}"><p style="margin:20px">A photo</p>')
    write("cards/a.csv", "template,size,photo\nt,400x500,a.HEIC\n,,b.tif\n,,c.webp\n,,d.jpg\n")
    run = cardgate("render", "--format", "json")
    assert (run.code, len(run.cards)) == (0, 4), run.stdout
    for card in run.cards.values():
        image = pixels(tmp_path, card)
        assert near(image, RED)[20, [20, 280]].all() and near(image, BLUE)[380, [20, 280]].all(), card["id"]

    without = "import sys; sys.modules['pillow_heif'] = None; from cardgate.cli import main; main()"
    write("cards/a.HEIC", saved(sideways, "HEIF"))
    done = subprocess.run(
        [sys.executable, "-c", without, "render"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, "`heic` extra" in done.stdout) == (1, True)


@pytest.mark.parametrize("shape", [(600, 1000), (1000, 1000), (1500, 700)])
def test_a_shipped_template_crops_away_at_most_a_quarter(cardgate, write, tmp_path, shape):
    write("cards/p.png", saved(Image.new("RGB", shape, GREEN), "PNG"))
    fields = {"photo": "p.png", "title": "Hello", "quote": "Hello", "when": "Now", "price": "€2"}
    slides = [{"template": name} | fields for name in ("cover", "photo", "quote", "event", "article", "offer")]
    write("cards/a.json", json.dumps({"size": ["1080x1350", "1200x630"], "slides": slides}))
    run = cardgate("render", "--format", "json")
    assert (run.code, len(run.cards)) == (0, 12), run.stdout
    for card in run.cards.values():
        pictures = json.loads((tmp_path / "out" / card["files"][2]["path"]).read_text())["survey"]["pictures"]
        (photo,) = [each for each in pictures if "stretch" in each]
        left, top, right, bottom = photo["box"]
        across, down = (side * photo["stretch"][0] for side in shape)
        assert min(1, (right - left) / across) * min(1, (bottom - top) / down) >= 0.745, card["id"]


def test_a_heavy_crop_is_advice_only_for_a_picture_from_the_data(cardgate, write):
    write("templates/own.png", detailed((300, 600)))
    write("cards/tall.png", detailed((300, 600)))
    image = '<img src="%s" width="200" height="100" style="object-fit:cover">'
    write("templates/t.html", f'<body style="margin:30px"><h1>Hello</h1>{image % "own.png"}{image % "{{ photo }}"}')
    write("cards/a.yaml", "template: t\nsize: 600x400\nphoto: tall.png")
    (card,) = cardgate("render", "--format", "json").cards.values()
    assert [(each["check"], each["priority"], each["field"]) for each in card["findings"]] == [("crop", "P3", "photo")]
    assert card["findings"][0]["message"].count("75% of the picture /templates/tall.png") == 1
