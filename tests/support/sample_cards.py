"""Small cards: each broken one has a single fault, and each good one is awkward in a single way."""

import base64
import hashlib
import io
import random
import subprocess
from pathlib import Path

from PIL import Image

STYLE = """*{box-sizing:border-box;margin:0}
body{width:600px;height:400px;padding:40px;position:relative;background:#fff;color:#111;font:28px/1.3 'DejaVu Sans'}
h1{font-size:48px;line-height:1.15} .a{position:absolute} footer{position:absolute;left:40px;bottom:30px;font-size:20px}"""
TITLE = "<h1>Quiet mornings</h1>"
LONG = "We measured every line of every card that went out this year before Friday"


def page(body, style="", head="", size="600x400"):
    meta = f'<meta name="card-size" content="{size}">' if size else ""
    return f"<!doctype html><meta charset=utf-8>{meta}{head}<style>{STYLE}{style}</style><body>{body}"


def font_file(family):
    return Path(subprocess.check_output(["fc-match", "-f", "%{file}", family], text=True)).read_bytes()


def picture(color="teal", form="JPEG"):
    file = io.BytesIO()
    image = Image.blend(
        Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 50).convert("RGB"), Image.new("RGB", (300, 200), color), 0.8
    )
    image.save(file, form)
    return file.getvalue()


def detailed(size):
    file = io.BytesIO()
    Image.frombytes("L", size, random.Random(1).randbytes(size[0] * size[1])).save(file, "PNG")
    return file.getvalue()


def script(source, body="<h1 id=t>{{ x }}</h1>"):
    return page(f"{body}<script>{source}</script>")


LATE_FONT = b"@font-face{font-family:Unused;src:local(Unused);font-display:optional}"
INTEGRITY = f"sha256-{base64.b64encode(hashlib.sha256(LATE_FONT).digest()).decode()}"
LOGO = "<img class=a src=assets/no-size.svg width=70 style='left:40px;top:170px'>"
ASSETS = {
    "photo.jpg": picture(),
    "half.jpg": picture()[:1500],
    "detail.png": detailed((300, 200)),
    "thumbnail.png": detailed((30, 20)),
    "no-namespace.svg": b'<svg viewBox="0 0 2 2"><rect width="2" height="2"/></svg>',
    "no-size.svg": b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="red"/></svg>',
    "late.css": LATE_FONT,
    "fill.js": b"function fill() { n.textContent = 'Filled in' }",
    "junk.png": b"not a picture",
    "junk.woff2": b"wOF2 but no font",
    "style.txt": b"h1{color:red}",
}

# name: (the check that must fail it, words that its finding must name, the card)
BROKEN = {
    "blank": ("blank", "Nothing is painted", page("")),
    "only-emoji": ("blank", "emoji", page("<p style='font-size:90px'>🎉</p><h1></h1>")),
    "in-the-corner": (
        "size",
        "bare page",
        page(f"<main class=a style='inset:0 150px 90px 0;padding:30px;background:#fd0'>{TITLE}</main>"),
    ),
    "svg-namespace": ("assets", "xmlns", page(TITLE, "h1{background:url(assets/no-namespace.svg)}")),
    "svg-inline": ("assets", "data:", page(TITLE + "<img height=50 src='data:image/svg+xml,<svg></svg>'>")),
    "svg-collapsed": ("assets", "collapsed", page(TITLE + "<p style='float:left'><img src=assets/no-size.svg></p>")),
    "svg-use": ("assets", "#tick", page(TITLE + "<svg width=40 height=40><use href='#tick'/></svg>")),
    "svg-sprite": ("assets", "sprite.svg", page(TITLE + "<svg width=40 height=40><use href='sprite.svg#tick'/></svg>")),
    "embed": ("assets", "gone.svg", page(TITLE + "<embed src=gone.svg width=80 height=80>")),
    "object": ("assets", "gone.png", page(TITLE + "<object data=gone.png width=80 height=80></object>")),
    "stale-stylesheet": (
        "assets",
        "integrity",
        page(TITLE, head=f"<link rel=stylesheet href=assets/late.css integrity='sha256-{'A' * 43}='>"),
    ),
    "stale-script": (
        "assets",
        "integrity",
        page(TITLE + f"<script src=assets/fill.js integrity='{INTEGRITY}'></script>"),
    ),
    "unstyled": (
        "assets",
        "never came",
        "<meta name=card-size content=600x400><h1 class='title big'>Quiet mornings</h1>",
    ),
    "utilities": (
        "assets",
        "never came",
        page("<div class='flex p-8 gap-2 bg-black'><p class='text-xl mt-2 italic text-white'>Quiet</p></div>"),
    ),
    "squeezed": ("picture", "out of shape", page(TITLE + "<img src=assets/detail.png width=150 height=200>")),
    "squeezed-background": (
        "picture",
        "out of shape",
        page(TITLE + "<p style='height:150px;background:url(assets/detail.png) 0/100% 100%'>"),
    ),
    "blown-up": ("picture", "blur", page(TITLE + "<img src=assets/thumbnail.png width=300>")),
    "lost-logo": (
        "logo",
        "logo cannot be seen",
        page(TITLE + "<p style='background:#e11;padding:9px'><img data-logo src=assets/no-size.svg width=70>"),
    ),
    "stopped-short": (
        "script",
        "tracker",
        script("tracker.seen('card'); fill()", TITLE + "<p id=n></p><script src=assets/fill.js></script>"),
    ),
    "library-absent": ("script", "icons", script("icons.draw()", TITLE)),
    "pasted": ("glyphs", "control character", page("<h1 style='font-family:Noto Sans'>Quiet&#xFFFC; mornings</h1>")),
    "input-glyph": ("glyphs", "U+F0A5C", page(TITLE + "<input value='Call &#xF0A5C;'>")),
    "markdown": ("leftovers", "Markdown", page("<h1>Quiet **early** hours</h1>")),
    "canvas-value": (
        "leftovers",
        "NaN",
        script("c.getContext('2d').fillText(`${0 / 0}%`, 9, 30)", TITLE + "<canvas id=c></canvas>"),
    ),
    "canvas-cut": (
        "clipped",
        "Friday",
        script(f"c.getContext('2d').fillText('{LONG}', 9, 30)", TITLE + "<canvas id=c></canvas>"),
    ),
    "input-cut": ("clipped", "Friday", page(TITLE + f"<input value='{LONG}'>")),
    "textarea-cut": ("clipped", "Friday", page(TITLE + f"<textarea rows=1>{LONG}</textarea>")),
    "onto-logo": ("overlap", "runs into img", page(f"{LOGO}<p style='position:relative'>{LONG} {LONG} {LONG}</p>")),
    "panel-over-logo": (
        "overlap",
        "runs into img",
        page(f"{LOGO}<p style='position:relative;background:#fd0;padding-left:90px'>{LONG} {LONG}</p>"),
    ),
    "through-the-footer": (
        "overlap",
        "runs into",
        page(f"<p style='line-height:80px'>{LONG} {LONG}</p><p class=a style='top:186px;font-size:20px'>@example</p>"),
    ),
    "over-a-byline": (
        "overlap",
        "desk",
        page(f"<h1>{LONG}</h1><p class=a style='top:150px;font-size:44px'>By the desk</p>"),
    ),
    "pushed-to-the-edge": (
        "margins",
        "12 px",
        page(f"<p style='line-height:82px'>{LONG} {LONG[:60]}</p><p style='line-height:24px'>END</p>"),
    ),
    "pale-title": ("contrast", "needs 2:1", page(TITLE, "h1{color:#ccc}")),
    "pale-label": ("contrast", "needs 1.55:1", page(TITLE + "<p style='color:#ddd;font-size:20px'>@example</p>")),
    "caption": ("caption", "#N/A", page(TITLE, head='<meta name="card-caption" content="Now #N/A off">')),
    "blank-cover": ("blank", "Nothing is painted", page(TITLE + '<div class=a style="inset:0;background:#222"></div>')),
    "size": (
        "size",
        "500x400",
        page(
            f"<main style='width:500px;height:400px;padding:40px'>{TITLE}</main>",
            head="<meta name=card-selector content=main>",
        ),
    ),
    "off-centre": (
        "size",
        "--selector",
        page(f"<main style='width:600px;height:400px;padding:40px;background:#eee'>{TITLE}</main>"),
    ),
    "half-size": (
        "size",
        "300x200",
        page("<main style='width:300px;height:200px;padding:40px;background:#eee'>Small</main>"),
    ),
    "scaled-away": ("hidden", "Quiet", page(TITLE + "<p>Still here</p>", "h1{transform:scale(0)}")),
    "slid-away": (
        "off-frame",
        "Quiet",
        page(TITLE + "<p>Still here</p>", "h1{position:absolute;transform:translateX(-1200px)}"),
    ),
    "pushed-down": (
        "off-frame",
        "bottom edge",
        page(f"<p>{LONG} {LONG} {LONG} {LONG} {LONG}</p><p>Last words</p>"),
    ),
    "image": ("assets", "gone.png", page(TITLE + "<img src=gone.png width=80 height=80>")),
    "half-a-jpeg": ("assets", "half.jpg", page(TITLE + "<img src=assets/half.jpg>")),
    "corrupt-background": ("assets", "junk.png", page(TITLE, "body{background-image:url(assets/junk.png)}")),
    "corrupt-inline": ("assets", "data:", page(TITLE, "body{background-image:url(data:image/png;base64,AAAA)}")),
    "stylesheet-type": ("assets", "style.txt", page(TITLE, head="<link rel=stylesheet href=assets/style.txt>")),
    "font": (
        "assets",
        "Brand",
        page(TITLE, "@font-face{font-family:Brand;src:url(assets/junk.woff2)}h1{font-family:Brand}"),
    ),
    "other-host": ("assets", "hosts", page(TITLE + "<img src='http://localhost:9/logo.png' width=80 height=80>")),
    "script": ("script", "total", page(TITLE + "<p id=n>0</p><script>n.textContent = total.value</script>")),
    "glyphs": ("glyphs", "U+F0A5C", page(TITLE + "<p>Call &#xF0A5C; now</p>")),
    "glyphs-generated": ("glyphs", "U+F012C", page(TITLE, r"h1::before{content:'\F012C'}")),
    "undefined": ("leftovers", "undefined", page(TITLE + "<p>By <b>undefined</b></p>")),
    "tag": ("leftovers", "{{ title }}", page("<h1>{{ title }}</h1>")),
    "fit": ("fit", "minimum of 40 px", page(f"<h1 data-fit=40 style='height:60px'>{LONG}</h1>")),
    "ellipsis": (
        "truncated",
        "Friday",
        page(f"<p style='white-space:nowrap;overflow:hidden;text-overflow:ellipsis'>{LONG}</p>"),
    ),
    "clamp": (
        "truncated",
        "Friday",
        page(
            f"<p style='display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;overflow:hidden'>{LONG}</p>"
        ),
    ),
    "descenders": ("clipped", "paging", page("<h1 style='height:46px;overflow:hidden'>paging</h1>")),
    "corner": (
        "clipped",
        "Hello",
        page("<div style='width:300px;height:200px;border-radius:70px;overflow:hidden;background:#eee'>Hello</div>"),
    ),
    "mask": ("clipped", "mornings", page(TITLE, "h1{mask:linear-gradient(90deg,#000 55%,transparent 60%)}")),
    "iframe": (
        "clipped",
        "Friday",
        page(
            f"<iframe width=500 height=40 style='border:0' srcdoc='<p style=\"font-size:30px;margin:0\">{LONG}'></iframe>"
        ),
    ),
    "long-title": ("off-frame", "Friday", page(f"<h1 style='font-size:72px'>{LONG}</h1>")),
    "said-again": ("off-frame", "right edge", page("<p style='white-space:nowrap'>" + "much too long " * 9 + "</p>")),
    "leftward": (
        "off-frame",
        "left edge",
        page("<h1 dir=rtl style='white-space:nowrap'>" + "مرحبا بالعالم " * 4 + "</h1>"),
    ),
    "margins": ("margins", "band 2 of 2", page(TITLE + "<p class=a style='left:1px;top:200px'>Near the side</p>")),
    "overflow": (
        "overflow",
        "img",
        page(TITLE + "<img src=assets/photo.jpg width=90 style='display:block;margin-top:290px'>"),
    ),
    "hidden": (
        "hidden",
        "Quiet",
        page(TITLE + "<p>Still here</p>", "@keyframes in{to{opacity:1}}h1{opacity:0;animation:in 1s}"),
    ),
    "overlap": ("overlap", "Second", page(TITLE + "<p class=a style='left:50px;top:52px'>Second line</p>")),
    "own-lines": ("overlap", "overlaps", page(f"<p style='line-height:.5'>{LONG}</p>")),
    "spill": (
        "spill",
        "tonight",
        page("<p style='width:200px;white-space:nowrap;background:#fd0;padding:10px'>Reserve for tonight</p>"),
    ),
    "covered": ("covered", "mornings", page(TITLE + "<img class=a src=assets/photo.jpg style='left:380px;top:20px'>")),
    "shadow-dom": (
        "contrast",
        "Inside",
        page(
            TITLE
            + "<div id=h></div><script>h.attachShadow({mode:'closed'}).innerHTML='<p style=color:#eee>Inside'</script>"
        ),
    ),
    "part-of-a-line": (
        "contrast",
        "mornings",
        page(TITLE, "body{background:linear-gradient(90deg,#fff 380px,#222 0)}"),
    ),
    "key-figure": ("contrast", "42%", page(TITLE + "<p style='font-size:160px;color:#fff'>42%</p>")),
    "phone": (
        "contrast",
        "555-0100",
        page(TITLE + "<p class=a style='top:200px;font-size:60px;color:#fff'>555-0100</p>"),
    ),
    "marker": ("contrast", "1.", page("<ol><li>One</li></ol>", "::marker{color:#f4f4f4}")),
    "swapped": ("order", "1, 3, 2", page("<ol style='display:grid'><li>One<li style='order:1'>Two<li>Three</ol>")),
    "right-to-left": (
        "order",
        "2, 1",
        page("<ol dir=rtl style='display:flex;flex-direction:row-reverse;gap:60px'><li>אחת<li>שתיים</ol>"),
    ),
    "item-lost": ("order", "1 of the 2", page("<p data-order=1>One</p><p data-order=2 style='color:#fff'>Two</p>")),
    "footer-pushed-off": ("footer", "555-0100", page(TITLE + "<footer style='bottom:-60px'>555-0100</footer>")),
    "footer-hidden": ("footer", "hidden", page(TITLE + "<footer hidden>555-0100</footer>")),
}

GOOD = {
    "dark": page(TITLE + "<hr><footer>555-0100</footer>", "body{background:#101018;color:#eee}"),
    "photo": page(TITLE, "body{background:url(/assets/photo.jpg) 0/cover;color:#fff}"),
    "gradient": page(
        TITLE, "h1{background:linear-gradient(90deg,#c00,#00c);background-clip:text;color:transparent;line-height:1.3}"
    ),
    "hollow": page(TITLE, "h1{color:transparent;-webkit-text-stroke:2px #111}"),
    "outlined": page(TITLE, "h1{color:#fff;text-shadow:2px 2px #000,-2px 2px #000,2px -2px #000,-2px -2px #000}"),
    "blended": page(TITLE, "h1{color:#fff;mix-blend-mode:difference}html{background:#fff}"),
    "rotated": page(f"<p style='rotate:-12deg;margin-top:90px'>{LONG}</p>"),
    "curved": page(
        "<svg width=500 height=300><path id=p d='M40 250A200 200 0 0 1 440 250' fill=none /><text font-size=36><textPath href=#p>Round and round we go</textPath></text></svg>"
    ),
    "tight": page("<h1 style='line-height:.85'>WE MEASURED EVERY LINE OF EVERY CARD</h1>"),
    "drop-cap": page(
        "<p>To Away Voyage of the year</p><h1>AVATAR Tyre</h1>", "p::first-letter{font-size:80px;color:#c00}"
    ),
    "struck": page(TITLE + "<p><s>$32.00</s> $24.50</p>"),
    "arabic": page(
        "<h1 dir=rtl style='font-family:Noto Naskh Arabic;line-height:1.2'>خطوات تحضير القهوة العربية في البيت كل صباح</h1>"
    ),
    "vertical": page(
        "<p style='writing-mode:vertical-rl;height:300px;font-family:Noto Sans CJK JP'>今年の一番茶が届きました。数に限りがございます。</p>"
    ),
    "emoji": page(TITLE + "<p>Done 🎉 👩‍👩‍👧 🇧🇷 1️⃣</p>"),
    "helper-text": page(
        TITLE
        + "<p class=a style='left:-9999px'>Skip</p><p class=a style='width:1px;height:1px;overflow:hidden'>For readers</p><p hidden>Draft</p>"
    ),
    "ghost": page("<div class=a style='right:-40px;top:-40px;font-size:320px;opacity:.06'>03</div>" + TITLE),
    "quote-mark": page(
        "<div class=a style='top:-20px;font-size:240px;color:#eee'>“</div><h1 style='position:relative'>Quiet mornings</h1>"
    ),
    "columns": page("<ol style='columns:2'><li>One<li>Two<li>Three<li>Four</ol>"),
    "grid": page(
        "<ol style='display:grid;grid-template-columns:1fr 1fr;gap:24px'><li>One<li>Two<li>Three<li>Four</ol>"
    ),
    "one-item": page("<ol><li>Alone</ol>"),
    "code": page(TITLE + "<pre style='font-size:22px'>x = None  # {{ name }} &amp;amp;</pre>"),
    "flex-clip": page(
        "<div style='display:flex'><p style='overflow:hidden;flex:1'>Left words</p><p style='overflow:hidden;display:inline-block'>Right</p></div>"
    ),
    "animated": page(TITLE, "@keyframes in{from{opacity:0;translate:0 900px}}h1{animation:in 60s 5s both}"),
    "late-script": page(
        "<h1 id=t>{{ x }}</h1><script>cardReady=false;setTimeout(()=>{t.textContent='Ready now';cardReady=true},300)</script>"
    ),
    "harmless-error": page(TITLE + "<script>analytics.track('view')</script>"),
    "alert": page(TITLE + "<script>alert('hi')</script>"),
    "allowed-clamp": page(
        f"<p data-allow=truncated style='display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1;overflow:hidden'>{LONG}</p><p>Next</p>"
    ),
    "shrunk": page("<h1 data-fit=20 style='height:60px'>We measured every line of it</h1>"),
    "soft-caption": page(TITLE + "<p style='color:#a5a5a5;font:8px Nonesuch'>Small print in a soft grey</p>"),
    "wrapped-item": page(
        "<ol style='columns:2;height:120px;column-fill:auto;orphans:1;widows:1'><li>One<li>Two runs on and on into the next column<li>Three</ol>"
    ),
    "scaled-frame": page(
        "<iframe width=800 height=300 style='border:0;scale:.5;transform-origin:0 0' srcdoc='<h1 style=font-size:80px>Inside a frame'></iframe>"
    ),
    "ticker": page(TITLE + "<p style='white-space:nowrap;margin-left:-70px'>" + "ON SALE • " * 9 + "</p>"),
    "glitch": page(
        "<h1 data-t='Quiet mornings'>Quiet mornings</h1>",
        "h1{position:relative;z-index:0}h1::before{content:attr(data-t);position:absolute;left:4px;color:#0ff;z-index:-1}",
    ),
    "allowed-footer": page(TITLE + "<footer data-allow='footer hidden'>555-0100</footer>"),
    "turned-away": page(TITLE + "<p style='transform:rotateY(180deg);backface-visibility:hidden'>The back of it</p>"),
    "fetched": page(
        "<h1 id=t>{{ x }}</h1><script>(async()=>{for(let n=0;n<15;n++)await (await fetch('assets/style.txt?'+n)).text();t.textContent='Ready now'})()</script>"
    ),
    "typed-slowly": page(
        "<h1 id=t>{{</h1><script>let n=0;const i=setInterval(()=>{t.textContent=++n<20?'{{ '+n:'Typed out';n<20||clearInterval(i)},180)</script>"
    ),
    "muted-label": page(TITLE + "<p style='color:#c6c6c6;font-size:20px'>@example</p><p style='opacity:.12'>2 / 6</p>"),
    "placed-near-the-edge": page(f"<p>{LONG}</p><p class=a style='top:368px;line-height:24px'>END</p>"),
    "vivid": page(TITLE, "h1{color:#0cf}"),
    "on-a-picture": page(
        "<img class=a src=assets/photo.jpg width=540 style='left:30px;top:20px'>"
        + f"<p style='position:relative;color:#fff'>{LONG}</p>"
    ),
    "plain-logo": page(TITLE + "<img data-logo src=assets/no-size.svg width=70>"),
    "clear-of-a-logo": page(f"{LOGO}<p>{LONG}</p>"),
    "soft-backdrop": page(
        "<img class=a src=assets/thumbnail.png width=600 style='inset:0;filter:blur(9px)'><h1 style='position:relative;background:#fff'>Quiet</h1>"
    ),
    "slightly-stretched": page(TITLE + "<img src=assets/detail.png width=340 height=200>"),
    "correct-integrity": page(TITLE, head=f"<link rel=stylesheet href=assets/late.css integrity='{INTEGRITY}'>"),
    "sprites": page(
        TITLE
        + "<svg width=0 height=0><symbol id=s><rect width=9 height=9 /></symbol></svg><svg width=20 height=20><use href='#s'/></svg>"
    ),
    "controls": page(
        TITLE + "<input value=Ada><select><option>One</select><textarea>Two words</textarea><input type=submit>"
    ),
    "redrawn": script(
        "const g=c.getContext('2d');g.fillText('undefined',9,30);g.clearRect(0,0,300,150);g.fillText('12 seats',9,30)",
        TITLE + "<canvas id=c></canvas>",
    ),
    "german-null": page("<h1 lang=de>Start bei null</h1>"),
    "revealed": script("let n=0;setInterval(()=>{t.textContent=++n<5?'{{ x }}':'All five tips'},500)"),
    "slow-timer": script("setTimeout(()=>t.textContent='Ready now',9000)"),
    "long-count": script(
        "let n=0;(function step(){t.textContent=++n<600?'{{ '+n:'Counted';n<600&&requestAnimationFrame(step)})()"
    ),
    "clock": script("setInterval(()=>t.textContent=new Date().toISOString().slice(11,19),1000)"),
    "after-a-transition": script(
        "t.style.transition='color 9s';t.ontransitionend=()=>t.textContent='Ready now';setTimeout(()=>t.style.color='navy',500)"
    ),
    "picture-beats-timeout": script(
        "const late=setTimeout(()=>t.textContent='#N/A',3000),i=new Image;i.onload=()=>{clearTimeout(late);t.textContent='Ready now'};setTimeout(()=>i.src='assets/photo.jpg?late',10)"
    ),
    "borrowed-letter": page("<h1 style='font-family:Noto Sans CJK JP'>Łodka</h1>"),
    "plain-emoji": page("<h1>Quiet 😀</h1>"),
    "no-doctype": "<meta name=card-size content=600x400><h1 style='margin:40px'>Café olé</h1>",
}
