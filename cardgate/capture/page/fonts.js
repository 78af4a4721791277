// Which characters no font has, and which families are not there.

// Maps no real character, and its .notdef is 100 em tall. When every fallback fails Chromium draws the first
// font's .notdef, so with this one first a missing glyph measures as huge. tests/capture/test_probe_font.py builds it.
const PROBE_FONT = "AAEAAAAKAIAAAwAgT1MvMj7HvXgAAAEoAAAAYGNtYXAADP4jAAABkAAAADRnbHlmavuFnwAAAcwAAAAYaGVhZMUbIGwAAACsAAAANmhoZWEAtgBSAAAA5AAAACRobXR4AGQAAAAAAYgAAAAGbG9jYQAMAAwAAAHEAAAABm1heHAABAAGAAABCAAAACBuYW1lAJcIjgAAAeQAAAAicG9zdAADAAAAAAIIAAAAIAABAAAAAQAAxDnIM18PPPUAAwBkAAAAALLQXgAAAAAAstBeAAAAAAAAZCcQAAAAAwACAAAAAAAAAAEAAABQ/+wAAABkAAAAAABkAAEAAAAAAAAAAAAAAAAAAAABAAEAAAACAAQAAQAAAAAAAgAAAAAAAAAAAAAAAAAAAAAAAwBkAZAABQAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgAAAAAAAAAAAAAAAPz8/PwAA/dD90AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgAAAAZAAAAAAAAAAAAAIAAAADAAAAFAADAAEAAAAUAAQAIAAAAAQABAABAAD90P//AAD90P//AjEAAQAAAAAAAAAMAAwAAAABAAAAAABkJxAAAwAAMREzEWQnENjwAAAAAAIAHgADAAEECQABAAIAAAADAAEECQACAAIAAgBwAHIAAAADAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
const SYSTEM_FAMILY = /^(-apple-system|BlinkMacSystemFont|system-ui|ui-.*|serif|sans-serif|monospace|cursive|fantasy|emoji|math)$/i;

const canvases = new WeakMap();
const systemAnswers = new Map(); // good for as long as no web font is in play

function canvasFor(font, owner) {
  if (!canvases.has(owner)) canvases.set(owner, owner.createElement("canvas").getContext("2d"));
  const canvas = canvases.get(owner);
  canvas.font = font;
  canvas.letterSpacing = "0px";
  return canvas;
}

function remembered(key, webFonts, work) {
  if (webFonts) return work();
  if (!systemAnswers.has(key)) systemAnswers.set(key, work());
  return systemAnswers.get(key);
}

function inspectFonts(texts, lettering) {
  const webFonts = document.fonts.size || texts.some((text) => text.element.ownerDocument.fonts.size);
  const probes = new Map();
  const isMissing = (text, grapheme) => {
    const owner = text.element.ownerDocument;
    if (!probes.has(owner)) {
      const bytes = Uint8Array.from(atob(PROBE_FONT), (letter) => letter.charCodeAt(0));
      probes.set(owner, new owner.defaultView.FontFace("cardgate-probe", bytes));
      owner.fonts.add(probes.get(owner));
    }
    const canvas = canvasFor(`${text.font} cardgate-probe, ${text.families}`, owner);
    const isBox = (characters) => canvas.measureText(characters).actualBoundingBoxAscent > 400;
    // Out of its word a cluster can fall back differently, so one of its characters must be missing too.
    return isBox(grapheme) && [...grapheme].some((each) => !/\p{M}/u.test(each) && isBox(each));
  };
  const isAvailable = (family, owner) => {
    if ([...owner.fonts].some((face) => face.family.replaceAll('"', "") === family)) return true;
    const width = (font) => canvasFor(`20px ${font}`, owner).measureText("mil 10 Ωж كلم אב कि ไท 字あ 😀").width;
    return ["monospace", "serif"].some((generic) => width(`"${family}", ${generic}`) !== width(generic));
  };

  // A family has a letter if what follows it in the list makes no difference.
  const supplier = ({ families, font, element }, letter) => families.split(",").find((family) => {
    const width = (generic) => canvasFor(`${font} ${family}, ${generic}`, element.ownerDocument).measureText(letter).width;
    return width("monospace") === width("serif");
  });
  const answers = new Map();
  const suppliedBy = (text, letter) => {
    const key = `${text.font} ${text.families} ${letter}`;
    if (!answers.has(key)) answers.set(key, remembered(key, webFonts, () => supplier(text, letter)));
    return answers.get(key);
  };

  const unavailable = new Set();
  for (const text of texts) {
    const { family } = text.run;
    const known = SYSTEM_FAMILY.test(family) || remembered(family, webFonts, () => isAvailable(family, text.element.ownerDocument));
    if (!known) unavailable.add(family);
    Object.assign(text.run, { missing: [], borrowed: [] });
    text.glyphs.forEach(({ grapheme }, index) => {
      if (grapheme.length === 1 && grapheme >= " " && grapheme <= "~") return;
      if (remembered(`${text.families} ${grapheme}`, webFonts, () => isMissing(text, grapheme))) text.run.missing.push(index);
      else if (/\p{Script=Latin}/u.test(grapheme) && suppliedBy(text, grapheme) !== suppliedBy(text, "e")) text.run.borrowed.push(index);
    });
  }
  for (const each of lettering) {
    const text = { element: each.node, font: "20px", families: each.families };
    each.missing = [...new Set(graphemesOf(each.text))].filter((grapheme) => grapheme > "~" && !INKLESS.test(grapheme) && isMissing(text, grapheme)).join("");
  }
  for (const [owner, probe] of probes) owner.fonts.delete(probe);
  return [...unavailable];
}

// A face whose only sources are local() was never a file: it is only not installed.
function failedFonts(roots) {
  const bare = (family) => family.replaceAll('"', "");
  const faces = roots.flatMap((root) => [...(root.fonts ?? [])]).filter((face) => face.status === "error");
  const [local, files] = [new Set(), new Set()];
  for (const sheet of faces.length ? roots.flatMap((root) => [...root.styleSheets]) : []) {
    eachRule(sheet, ({ type, style }) => {
      if (type === CSSRule.FONT_FACE_RULE) (style.getPropertyValue("src").includes("url(") ? files : local).add(bare(style.fontFamily));
    });
  }
  const families = [...new Set(faces.map((face) => bare(face.family)))];
  const isAbsent = (family) => local.has(family) && !files.has(family);
  return { broken: families.filter((family) => !isAbsent(family)), absent: families.filter(isAbsent) };
}
