// What an element hands down to the text inside it: its clips, panels, opacity and roles.

const IDENTITY = [1, 0, 0, 1];
const UNBOUNDED = 1e6;
const CODE_TAGS = new Set(["code", "pre", "kbd", "samp", "tt", "var"]);
const QUOTING_TAGS = ["blockquote", "figure", "li"]; // a <footer> in one of these is an attribution
const SIDES = ["Top", "Right", "Bottom", "Left"];
const CORNERS = ["TopLeft", "TopRight", "BottomRight", "BottomLeft"];

const multiply = ([a, b, c, d], [e, f, g, h]) => [a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h];
const scaleOf = ([a, b, c, d]) => Math.sqrt(Math.abs(a * d - b * c));

function ownMatrix(style) {
  const { transform, rotate, scale, zoom } = style;
  let text = transform === "none" ? "" : transform;
  if (scale !== "none") text = `scale(${scale.split(" ").slice(0, 2)}) ${text}`;
  if (rotate !== "none" && !rotate.includes(" ")) text = `rotate(${rotate}) ${text}`;
  if (zoom !== "1") text += ` scale(${zoom})`;
  if (!text) return null;
  const { a, b, c, d } = new DOMMatrix(text);
  return [a, b, c, d];
}

function matrixOf(element, style, outer) {
  if (element.namespaceURI === SVG && element.ownerSVGElement) {
    const screen = element.getScreenCTM?.();
    return screen ? [screen.a, screen.b, screen.c, screen.d].map((value) => value * outer.view.scale) : outer.matrix;
  }
  const transformable = style.display !== "inline" || element.namespaceURI === SVG || element.localName === "iframe";
  const own = transformable ? ownMatrix(style) : null;
  return own ? multiply(outer.matrix, own) : outer.matrix;
}

// Measured only if some text needs it, and before the stencil changes anything.
function lazyShape(element, style, context, extra = {}) {
  const measure = () => {
    const rect = element.getBoundingClientRect();
    const { x, y, scale } = context.view;
    const [a, b, c, d] = context.matrix;
    const drawn = element.ownerSVGElement && element.getBBox();
    const upright = [(rect.width * scale) / Math.abs(a), (rect.height * scale) / Math.abs(d)];
    const turned = [element.offsetWidth ?? element.clientWidth, element.offsetHeight ?? element.clientHeight];
    const size = drawn ? [drawn.width, drawn.height] : b || c ? turned : upright;
    const short = Math.min(...size);
    const radius = (text) => Math.min(parseFloat(text) * (text.includes("%") ? short / 100 : 1) || 0, short / 2);
    const radii = CORNERS.map((corner) => radius(drawn ? (element.r ? "50%" : style.rx) : style[`border${corner}Radius`]));
    if (extra.open) size[extra.open === "x" ? 0 : 1] = UNBOUNDED;
    const centre = [x + (rect.left + rect.width / 2) * scale, y + (rect.top + rect.height / 2) * scale];
    const padding = Math.min(parseFloat(style.paddingLeft), parseFloat(style.paddingRight)) || 0;
    if (![...size, ...centre].every(Number.isFinite) || !scaleOf(context.matrix)) return null;
    return { element: nameOf(element), centre, size, radii, matrix: context.matrix, truncates: extra.truncates, padding };
  };
  return { node: element, style, measure, ...extra };
}

function paintsPanel(element, style, behind) {
  if (style.display === "inline" || style.display === "contents" || style.visibility !== "visible") return false;
  if (element.localName === "body" || element.localName === "html" || style.backgroundClip.includes("text")) return false;
  if (element.localName === "td" || element.localName === "th") return true;
  if (alphaOf(style.backgroundColor) > 0.02 && style.backgroundColor !== behind) return true;
  if (style.boxShadow !== "none") return true;
  // A gradient with a see-through stop is a scrim or a highlighter, and has no edge to run over.
  const image = style.backgroundImage;
  if (image.includes("gradient") && style.backgroundSize === "auto" && !/, 0\)/.test(image)) return true;
  if (style.borderStyle === "none") return false;
  const drawn = (side) => parseFloat(style[`border${side}Width`]) > 0 && alphaOf(style[`border${side}Color`]) > 0;
  return SIDES.filter(drawn).length >= 3;
}

// Placed by hand, so standing out of its parent is the design.
function isDisplaced(style, floating) {
  if (floating || style.transform !== "none" || style.translate !== "none" || style.margin.includes("-")) return true;
  return style.position === "relative" && (parseFloat(style.top) || parseFloat(style.left)) ? true : false;
}

function clipOf(element, style, context) {
  const tag = element.localName;
  const reachesViewport = tag === "html" || (tag === "body" && styleOf(element.parentElement).overflow === "visible");
  const { overflowX, overflowY } = style;
  const overflows = overflowX !== "visible" || overflowY !== "visible";
  const inline = style.display === "inline" && tag !== "svg";
  if (reachesViewport || inline || style.display === "contents") return null;
  if (!overflows && !/paint|strict|content/.test(style.contain)) return null;
  const clamped = style.webkitLineClamp !== "none";
  const truncates = clamped ? "line clamp" : style.textOverflow === "ellipsis" ? "ellipsis" : undefined;
  const open = overflows && (overflowX === "visible" ? "x" : overflowY === "visible" ? "y" : "");
  return lazyShape(element, style, context, { truncates, open, liftable: true });
}

// The usual ways to keep text for screen readers alone.
function isHelper(element, style, floating) {
  if (floating && style.clip !== "auto") {
    const [top, right, bottom, left] = style.clip.match(/-?[\d.]+|auto/g).map(Number);
    if (right - left <= 1 || bottom - top <= 1) return true;
  }
  if (/^inset\((50|100)%\)/.test(style.clipPath) || parseFloat(style.textIndent) <= -999) return true;
  if (style.textIndent === "100%" && style.overflow === "hidden") return true;
  if (!floating && style.overflow === "visible") return false;
  const rect = element.getBoundingClientRect();
  if (style.transform !== "none" || style.translate !== "none") return false; // moved there, and meant to come back
  if (style.overflow !== "visible" && rect.width <= 2 && rect.height <= 2) return !hasCollapsed(element);
  if (!floating || element === notes.card) return false;
  const card = notes.card.getBoundingClientRect();
  const [left, top] = [rect.left - card.left, rect.top - card.top];
  const parked = (start, length, extent) => (start <= -990 && start + length <= 0) || start >= extent + 4000;
  const skipLink = element.matches("a[href^='#']") && (top + rect.height <= 0 || left + rect.width <= 0);
  return skipLink || parked(left, rect.width, card.width) || parked(top, rect.height, Math.max(card.height, innerHeight));
}

const languageOf = (element) => element.getAttribute("lang")?.toLowerCase().split("-")[0];

function applyEffects(context, style) {
  const { filter } = style;
  context.alpha *= Number(style.opacity);
  context.altered ||= filter !== "none" || style.mixBlendMode !== "normal";
  context.blurred ||= filter.includes("blur(");
  context.outlined ||= filter.includes("drop-shadow") || filter.includes("url(");
  context.masked ||= style.maskImage !== "none" || style.clipPath !== "none" || style.clip !== "auto";
  context.sunk ||= style.zIndex.startsWith("-");
  context.struck ||= style.textDecorationLine.includes("line-through");
  context.pictureFilled ||= style.backgroundClip.includes("text");
}

function enter(element, style, outer, found) {
  const floating = style.position === "absolute" || style.position === "fixed";
  if (isHelper(element, style, floating)) return null;
  const tag = element.localName;
  const context = { ...outer, matrix: matrixOf(element, style, outer) };
  const [a, b, c, d] = context.matrix;
  if (a * d < b * c && style.backfaceVisibility === "hidden") return null; // turned away
  applyEffects(context, style);
  if (style.filter !== "none" || style.backdropFilter !== "none") found.filtered.push(element);
  if (!/^(inline|contents|ruby)/.test(style.display) || tag === "text") Object.assign(context, { block: found.blocks++, paragraph: element });

  const clip = clipOf(element, style, context);
  if (clip) context.clips = [...context.clips, clip];
  // Letters filled from the background end where the background does.
  if (style.backgroundClip.includes("text") && style.display !== "inline") {
    context.clips = [...context.clips, lazyShape(element, style, context)];
  }
  const displaced = element !== notes.card && isDisplaced(style, floating);
  if (displaced) context.panels = [];
  const panel = element.namespaceURI !== SVG && paintsPanel(element, style, outer.behind);
  if (panel) context.panels = [...context.panels, lazyShape(element, style, context)];
  if (isSolid(element, style, context, panel)) found.solids.push({ element, context });
  if (alphaOf(style.backgroundColor) === 1) context.behind = style.backgroundColor;
  if (style.backgroundImage !== "none") context.behind = "";

  // What holds most of the card's words is its layout, not an ornament set loose from it.
  if (floating) context.floating = element.textContent.length < 0.5 * found.characters || !element.childElementCount;
  context.displaced ||= displaced && (!floating || context.floating);
  context.animated ||= notes.animated.has(element) || style.animationName !== "none";
  context.ariaHidden ||= element.getAttribute("aria-hidden") === "true";
  context.language = languageOf(element) ?? context.language;
  context.code ||= CODE_TAGS.has(tag);
  context.cell ||= tag === "td";
  context.quoting ||= QUOTING_TAGS.includes(tag) && element !== notes.card;
  context.footer ||= tag === "footer" && !context.quoting;
  context.slideNumber ||= element.hasAttribute("data-slide-number");
  if (/^h[1-6]$/.test(tag)) context.heading = Number(tag[1]);
  allowFor(element, context, found);
  return context;
}

function allowFor(element, context, found) {
  if (element === document.body || element === document.documentElement) return; // there is no global override
  const marked = (element.getAttribute("data-allow") ?? "").toLowerCase().split(/[\s,]+/).filter(Boolean);
  const allowances = [
    ...marked.map((check) => ({ check, selector: nameOf(element), declared: "markup" })),
    ...found.allow.filter(({ selector }) => element.matches(selector)).map((each) => ({ ...each, declared: "config" })),
  ];
  if (!allowances.length) return;
  context.allow = [...context.allow, ...allowances.map((each) => each.check)];
  for (const each of allowances) found.allowances.set(JSON.stringify(each), each);
}
