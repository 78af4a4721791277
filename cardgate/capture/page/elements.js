// The styles and colours of every painted element, for the brand and baseline checks.

// Styles that would explain changed pixels, each with the value that is not worth recording.
const BOX_STYLES = {
  opacity: "1", transform: "none", filter: "none", "box-shadow": "none", "border-radius": "0px", "border-width": "0px",
  "border-style": "none", padding: "0px", "background-image": "none", "mix-blend-mode": "normal",
};
const TEXT_STYLES = {
  "font-family": "", "font-size": "", "font-weight": "400", "font-style": "normal", "line-height": "normal",
  "letter-spacing": "normal", "text-align": "start", "text-transform": "none", "text-shadow": "none", "text-decoration-line": "none",
};
const FILLED_SHAPES = new Set(["path", "rect", "circle", "ellipse", "polygon", "polyline"]);
const COLOR_FUNCTION = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;
const ONLY_EMOJI = /^(?:\p{Emoji_Presentation}|\p{Emoji}\ufe0f|\s|\u200d|\ufe0f)*$/u;
const LONGEST_VALUE = 80;

const abridged = (text) => (text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}… (${text.length})` : text);
// An address can hold a secret, and has an origin that differs from run to run.
const withoutAddresses = (text) => text.replace(CSS_URL, (url) => `url(${fileOf(url.slice(5, -2))})`);
const fileOf = (url) => (url.startsWith("data:") ? `data, ${url.length}` : url.split(/[?#]/)[0].split("/").pop());

function describeElements(found) {
  const words = new Map();
  for (const { element, node } of found.texts) if (node) words.set(element, (words.get(element) ?? "") + node.data);
  const frame = notes.card === document.documentElement
    ? boxIn({ x: 0, y: 0, scale: notes.scale }, new DOMRect(0, 0, innerWidth, innerHeight))
    : boxIn(found.elements[0]?.context.view ?? { x: 0, y: 0, scale: 1 }, notes.card.getBoundingClientRect());
  return found.elements.flatMap(({ element, style, context }) => {
    if (!context.alpha) return [];
    const box = boxIn(context.view, element.getBoundingClientRect());
    // The page's own background fills the frame, whatever the size of its element.
    const canvas = element === document.documentElement || (element === document.body && !hasBackground(styleOf(element.parentElement)));
    const text = words.get(element) ?? (element.matches("textarea, input:not([type=checkbox], [type=radio])") ? element.value : "");
    const away = box[2] < frame[0] || box[3] < frame[1] || box[0] > frame[2] || box[1] > frame[3];
    if (away && !canvas) return [];
    const flat = !canvas && (box[2] <= box[0] || box[3] <= box[1]);
    const own = describePart(element, nameOf(element), canvas && hasBackground(style) ? frame : box, style, text, flat);
    if (element.type === "password") delete own.styles.text;
    if (element.currentSrc) own.styles.src = abridged(fileOf(element.currentSrc));
    const all = [own, ...generatedParts(element, style, box), ...borrowedPaints(element, style, box)];
    const excused = (part) => ({ ...part, styles: { ...part.paints, ...part.styles }, paints: {} });
    return context.allow.includes("brand") ? all.map(excused) : all;
  });
}

const hasBackground = (style) => style.backgroundImage !== "none" || alphaOf(style.backgroundColor) > 0;

function describePart(element, selector, box, style, text, flat) {
  const words = text.replace(/\s+/g, " ").trim();
  const styles = words ? { text: `"${abridged(words)}"` } : {};
  for (const [name, plain] of Object.entries(words ? { ...TEXT_STYLES, ...BOX_STYLES } : BOX_STYLES)) {
    const value = style.getPropertyValue(name);
    if (value !== plain) styles[name] = abridged(withoutAddresses(value));
  }
  const lettered = !ONLY_EMOJI.test(words) && parseFloat(style.fontSize) > 0;
  const colors = element.ownerSVGElement ? drawnColors(element, style, lettered) : boxColors(element, style, lettered, flat);
  return { selector, box, styles, paints: painted(colors) };
}

// Opaque colours become #rrggbb and translucent ones #rrggbbaa. What cannot be read stays as it is.
function painted(colors) {
  const hex = (level) => Math.round(level).toString(16).padStart(2, "0");
  const paints = {};
  for (const [name, value] of colors) {
    const color = parseColor(value);
    if (!color) paints[name] = abridged(value);
    else if (color[3]) paints[name] = `#${color.slice(0, 3).map(hex).join("")}${color[3] < 1 ? hex(255 * color[3]) : ""}`;
  }
  return paints;
}

function boxColors(element, style, lettered, flat) {
  const colors = [];
  if (lettered) {
    colors.push(["color", style.webkitTextFillColor]);
    if (parseFloat(style.webkitTextStrokeWidth) > 0) colors.push(["-webkit-text-stroke-color", style.webkitTextStrokeColor]);
  }
  if (style.textDecorationLine !== "none" && (lettered || wordsOf(element))) {
    colors.push(["text-decoration-color", style.textDecorationColor]);
  }
  if (flat) return colors;
  colors.push(["background-color", style.backgroundColor]);
  const stops = new Set(style.backgroundImage.replace(CSS_URL, "").match(COLOR_FUNCTION));
  colors.push(...[...stops].map((stop, index) => [`background-image stop ${index + 1}`, stop]));
  const sides = SIDES.filter((side) => parseFloat(style[`border${side}Width`]) > 0 && !/none|hidden/.test(style[`border${side}Style`]))
    .map((side) => [`border-${side.toLowerCase()}-color`, style[`border${side}Color`]]);
  const uniform = sides.length > 1 && sides.every(([, color]) => color === sides[0][1]);
  if (sides.length && style.borderImageSource !== "none") colors.push(["border-image", "an image"]);
  else colors.push(...(uniform ? [["border-color", sides[0][1]]] : sides));
  // "auto" is the browser's own focus ring.
  if (!/none|auto/.test(style.outlineStyle) && parseFloat(style.outlineWidth) > 0) colors.push(["outline-color", style.outlineColor]);
  return colors;
}

function drawnColors(element, style, lettered) {
  const tag = element.localName;
  if (tag === "use") return [["fill", "inside <use>"]]; // its copy is out of a script's reach
  if (tag === "stop") return [["stop-color", faded(style.stopColor, style.stopOpacity)]];
  const colors = [];
  const filled = lettered || FILLED_SHAPES.has(tag);
  if (filled && (lettered || enclosesArea(element))) colors.push(["fill", faded(style.fill, style.fillOpacity)]);
  if ((filled || tag === "line") && parseFloat(style.strokeWidth) > 0) colors.push(["stroke", faded(style.stroke, style.strokeOpacity)]);
  return colors.filter(([, value]) => !paintServer(element, value));
}

const faded = (color, opacity) => (Number(opacity) ? color : "none");

function enclosesArea(shape) {
  const { width, height } = shape.getBBox();
  return width > 0 && height > 0;
}

function paintServer(element, value) {
  const id = value.match(/^url\("#(.+?)"\)/)?.[1];
  const server = id && element.getRootNode().getElementById(id);
  return server?.childElementCount ? server : null;
}

// A gradient or pattern paints its colours wherever it is used.
function borrowedPaints(element, style, box) {
  if (!element.ownerSVGElement || !element.matches(`${[...FILLED_SHAPES]}, line, text`)) return [];
  const parts = [style.fill, style.stroke].flatMap((value) => [...(paintServer(element, value)?.querySelectorAll("*") ?? [])]);
  return parts.map((part) => ({ selector: nameOf(part), box, paints: painted(drawnColors(part, styleOf(part), false)) }));
}

// These have no box that a script can measure, so each takes its host's.
function generatedParts(element, hostStyle, box) {
  if (element.namespaceURI === SVG) return [];
  const marked = hostStyle.display.includes("list-item") && hostStyle.listStyleType !== "none";
  return ["before", "after", ...(marked ? ["marker"] : [])].flatMap((pseudo) => {
    const style = styleOf(element, `::${pseudo}`);
    if (pseudo !== "marker" && (style.content === "none" || style.content === "normal")) return [];
    if (style.display === "none" || style.visibility !== "visible" || style.opacity === "0") return [];
    const text = pseudo === "marker" ? "•" : style.content.replace(/url\("(?:[^"\\]|\\.)*"\)|[\w-]*gradient\(.*\)|"/g, "");
    const bare = style.borderWidth === "0px" && style.padding === "0px";
    const flat = bare && (style.width === "0px" || style.height === "0px" || (style.display === "inline" && !text));
    return [describePart(element, `${nameOf(element)}::${pseudo}`, box, style, text, flat)];
  });
}
