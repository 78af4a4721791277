"""The shipped templates and the starter's posts, through the real command and a real browser."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from cardgate.starter import STARTER

SIZES = ["1080x1350", "1080x1080", "instagram-story", "1200x630"]
CONTACT = {"phone": "+55 11 5555-0100", "handle": "@example", "site": "example.com"}
COPY: dict[str, dict[str, Any]] = {
    "latin": {
        "frame": {"state": "NEW", "badge": "FIELD NOTES", **CONTACT},
        "title": "Write cards that people *stop* to read",
        "text": "Three habits for small screens and fast thumbs.",
        "items": [
            "**Lead with the point.** The first line does the work.",
            "Keep to one idea",
            "Cut words\nThen cut more",
        ],
        "quote": "I have made this letter longer only because I had no time to make it *shorter.*",
        "name": "Blaise Pascal",
        "detail": "Provincial Letters, 1656",
        "figure": "87%",
        "when": "Thursday 18 March, 6:30 pm",
        "where": "The Print Room, 12 Mill Lane",
        "action": "Call +55 11 5555-0100",
    },
    "cjk": {
        "frame": {"state": "新着", "badge": "現場ノート", **CONTACT},
        "title": "思わず*手が止まる*カードの書き方",
        "text": "小さな画面でも伝わる、三つの習慣。",
        "items": ["**結論から書く。** 最初の一行がすべてを決める。", "一枚にひとつの話題", "言葉を削る\nさらに削る"],
        "quote": "学而不思则罔，思而不学则*殆*。温故而知新，可以为师矣。",
        "name": "孔子",
        "detail": "論語・為政",
        "figure": "120万",
        "when": "3月18日（木）18:30",
        "where": "東京都台東区 活版印刷室",
        "action": "席を予約する",
    },
    "arabic": {
        "frame": {"state": "جديد", "badge": "ملاحظات ميدانية", "footer": "اتصل بنا على +971 4 555 0100 · @example"},
        "title": "اكتب بطاقات *يتوقف* الناس لقراءتها",
        "text": "ثلاث عادات للشاشات الصغيرة والتصفح السريع.",
        "items": ["**ابدأ بالفكرة.** السطر الأول هو الأهم.", "فكرة واحدة لكل شريحة", "اختصر الكلمات\nثم اختصر أكثر"],
        "quote": "أعز مكان في الدنى سرج سابح، وخير جليس في الزمان *كتاب*",
        "name": "أبو الطيب المتنبي",
        "detail": "شاعر من القرن الرابع الهجري",
        "figure": "87%",
        "when": "الخميس 18 مارس، 6:30 مساءً",
        "where": "دار الطباعة، شارع النيل",
        "action": "احجز على +971 4 555 0100",
    },
}
TEMPLATES = ["carousel", "quote", "figure", "article", "event", "photo", "cover", "offer", "closing"]


def post(template: str, script: str, sizes: list[str], **extra: str) -> dict[str, Any]:
    """A post that fills every field of the template."""
    copy = COPY[script]
    lead = {"title": copy["title"], "text": copy["text"]}
    slides = {
        "carousel": [lead, {"title": copy["title"], "items": copy["items"], "theme": "cream"}],
        "quote": [{"quote": copy["quote"], "author": copy["name"], "role": copy["detail"]}],
        "figure": [lead | {"figure": copy["figure"], "source": copy["detail"]}],
        "article": [lead | {"author": copy["name"], "detail": copy["detail"]}],
        "event": [lead | {name: copy[name] for name in ("when", "where", "action")}],
        "photo": [lead | {"photo": "assets/ridge.jpg", "credit": copy["name"]}],
        "cover": [lead | {"photo": "assets/ridge.jpg"}],
        "offer": [lead | {"price": "€9.50", "was": "€12", "terms": copy["detail"]}],
        "closing": [lead | {"action": copy["action"], "detail": copy["where"]}],
    }[template]
    slides = [slide | extra | {"alt": "A sample card"} for slide in slides]
    name = "-".join([template, script, *extra.values()])
    return {"post": name, "template": template, "size": sizes, "frame": copy["frame"], "slides": slides}


def write_project(root: Path, posts: list[dict[str, Any]], config: str = "") -> None:
    shutil.copytree(STARTER / "cards/assets", root / "cards/assets")
    (root / "cardgate.toml").write_text(config)
    (root / "cards/deck.yaml").write_text(json.dumps(posts, ensure_ascii=False), encoding="utf-8")


def render(root: Path) -> list[dict[str, Any]]:
    command = [str(Path(sys.executable).with_name("cardgate")), "render", "--format", "json"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    cards: list[dict[str, Any]] = json.loads(done.stdout)["cards"]
    return cards


def rejected(cards: list[dict[str, Any]]) -> dict[str, list[str]]:
    return {card["id"]: [f["message"] for f in card["findings"]] for card in cards if card["verdict"] != "pass"}


@pytest.mark.parametrize("script", COPY)
def test_every_template_passes_at_every_size(tmp_path: Path, script: str) -> None:
    write_project(tmp_path, [post(template, script, SIZES) for template in TEMPLATES])
    cards = render(tmp_path)
    assert rejected(cards) == {}
    assert len(cards) == 10 * len(SIZES)


@pytest.mark.parametrize("primary", ["#1a56db", "#ffe600", "#777777"])
def test_every_theme_keeps_its_contrast_whatever_the_brand(tmp_path: Path, primary: str) -> None:
    posts = [
        post(name, "latin", ["1200x630"], theme=theme)
        for name in TEMPLATES
        for theme in ("dark", "cream", "white", "brand")
    ]
    write_project(tmp_path, posts, f'[brand.colors]\nprimary = "{primary}"\n[gate]\nmin_contrast = 4.5\n')
    cards = render(tmp_path)
    assert rejected(cards) == {}
    assert len(cards) == 40


def test_the_starter_posts_pass_without_advice(tmp_path: Path) -> None:
    shutil.copytree(STARTER / "cards", tmp_path / "cards")
    shutil.copy(STARTER / "cardgate.toml", tmp_path)
    cards = render(tmp_path)
    assert {card["id"].partition("/")[0] for card in cards} == {*TEMPLATES[:6], "weekend"}
    assert [(card["id"], card["findings"]) for card in cards if card["findings"] or card["verdict"] != "pass"] == []


def test_a_title_too_long_to_shrink_fails_rather_than_being_cut(tmp_path: Path) -> None:
    slides = [{"title": "Every word of this has to be seen. " * 30}]
    write_project(tmp_path, [{"post": "long", "template": "carousel", "slides": slides}])
    assert [card["verdict"] for card in render(tmp_path)] == ["fail"]


def test_titles_pass_in_scripts_with_tall_letters(tmp_path: Path) -> None:
    titles = [
        "ÀS ÚLTIMAS AÇÕES ÉPICAS já, gypsy Ângelo: não há manhã",
        "Những chiếc bánh ngọt nhất phố: ĐẶT HÀNG Ở ĐÂY, Ổ BÁNH NÓNG",
        "हर सुबह ताज़ी रोटी और कुल्हड़ वाली चाय के साथ दिन की शुरुआत कीजिए",
        "ஒவ்வொரு காலையிலும் புதிய ரொட்டி மற்றும் சூடான தேநீர்",
        "នំបុ័ងស្រស់ៗរៀងរាល់ព្រឹក ជាមួយកាហ្វេក្តៅៗ សម្រាប់គ្រួសាររបស់អ្នក",
        "နံနက်တိုင်း လတ်ဆတ်သော ပေါင်မုန့်နှင့် ကော်ဖီပူပူကို ကျွန်ုပ်တို့ဆိုင်တွင် ရနိုင်ပါသည်",
    ]
    write_project(tmp_path, [{"template": "carousel", "slides": [{"title": each, "text": each} for each in titles]}])
    cards = render(tmp_path)
    assert (len(cards), rejected(cards)) == (6, {})
