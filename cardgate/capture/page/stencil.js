// Restyles the page to show its text alone, with nothing clipping, masking or covering it.

// A quarter of cyan, magenta or yellow darkens one channel each, and leaves the others readable through it.
const INKS = ["rgba(0, 255, 255, 0.25)", "rgba(255, 0, 255, 0.25)", "rgba(255, 255, 0, 0.25)"];

const PAINT_ONLY_TEXT = `
  color: var(--cardgate-ink, transparent); -webkit-text-fill-color: currentcolor; -webkit-text-stroke-width: 0;
  fill: currentcolor; fill-opacity: 1; stroke: none; background: none; text-shadow: none; box-shadow: none;
  text-decoration-color: transparent; text-emphasis-color: transparent; border-color: transparent;
  border-image-source: none; outline-style: none; column-rule-color: transparent; caret-color: transparent;
  opacity: 1; mix-blend-mode: normal; mask: none; -webkit-mask-box-image: none; clip-path: none; clip: auto;
  text-overflow: clip; transition: none; -webkit-box-reflect: unset;`.replaceAll(";", " !important;");

// Important rules in a layer outrank the page's own.
const STENCIL_SHEET = `@layer cardgate {
  *, ::before, ::after, ::marker, ::backdrop { ${PAINT_ONLY_TEXT} }
  :root { color-scheme: light !important; }
  ::before, ::after { filter: none !important; backdrop-filter: none !important; visibility: hidden !important; }
  ::marker { --cardgate-ink: transparent; }
  img, video, canvas, object, embed, input, textarea, select, progress, meter,
  svg :is(path, rect, circle, ellipse, line, polyline, polygon, image, use) { visibility: hidden !important; }
  ${INKS.map((ink, channel) => `
    ::highlight(cardgate-${channel}) { color: ${ink}; }
    ${["before", "after", "marker"].map((pseudo) => `[${HOST}-${pseudo}="${channel}"]::${pseudo} { --cardgate-ink: ${ink}; visibility: visible !important; }`).join("")}
  `).join("")}
}`;

const sheets = new WeakMap();

function sheetFor(root) {
  const owner = root.ownerDocument ?? root;
  if (!sheets.has(owner)) {
    sheets.set(owner, new owner.defaultView.CSSStyleSheet());
    sheets.get(owner).replaceSync(STENCIL_SHEET);
  }
  return sheets.get(owner);
}

// A rule of our own for ::first-letter would split every first letter from its word, so the page's are amended.
function amendFirstLetters(sheet) {
  eachRule(sheet, (rule) => {
    if (rule.selectorText?.includes(":first-l")) rule.style.cssText += PAINT_ONLY_TEXT;
  });
}

function paintOnlyText(roots, found) {
  // A filter makes a containing block, so one that does nothing stands in for it.
  for (const element of found.filtered) {
    force(element, "backdrop-filter", "none");
    force(element, "filter", element.ownerSVGElement ? "none" : "opacity(1)");
  }
  for (const element of selectAll(roots, "[style*='important']")) {
    if (/(color|fill|background|opacity)[^;]*important/.test(element.style.cssText)) element.style.cssText += PAINT_ONLY_TEXT;
  }
  for (const root of roots) {
    [...root.styleSheets, ...root.adoptedStyleSheets].forEach(amendFirstLetters);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheetFor(root)];
  }
}

function inkLines(lines, found) {
  const ranges = new Map();
  const inked = new Map();
  for (const { text, channel, glyphs } of lines) {
    const { element, pseudo, node } = text;
    if (pseudo) element.setAttribute(`${HOST}-${pseudo}`, channel);
    else if (!inked.has(element)) inked.set(element, channel);
    else if (inked.get(element) !== channel) {
      // A highlight recolours one line of an element without touching its layout.
      const view = node.ownerDocument.defaultView;
      if (!ranges.has(view)) ranges.set(view, [[], [], []]);
      const [startOffset, endOffset] = [glyphs[0].start, glyphs.at(-1).end];
      ranges.get(view)[channel].push(new view.StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
    }
  }
  for (const [element, channel] of inked) force(element, "--cardgate-ink", INKS[channel]);
  for (const element of found.helpers) force(element, "--cardgate-ink", "transparent");
  for (const [view, channels] of ranges) {
    channels.forEach((each, channel) => view.CSS.highlights.set(`cardgate-${channel}`, new view.Highlight(...each)));
  }
}

// Shows what a box hides, while keeping what hiding did to the layout.
function lift({ node, style }) {
  const kept = [["overflow", "visible"], ["contain", style.contain.replace("paint", "layout").replace("layout layout", "layout")]];
  if (/strict|content/.test(style.contain)) kept.push(["contain", style.contain === "strict" ? "size layout style" : "layout style"]);
  if (/hidden|auto|scroll/.test(style.overflow) && node.namespaceURI !== SVG) {
    if (style.minWidth === "auto") kept.push(["min-width", "0"]);
    if (style.minHeight === "auto" || style.aspectRatio !== "auto") kept.push(["min-height", style.minHeight.replace("auto", "0")]);
    if (style.display === "inline-block") kept.push(["contain", "layout"]); // the baseline stays at the bottom edge
    if (/^(block|list-item)$/.test(style.display) && style.alignContent === "normal") kept.push(["align-content", "start"]);
  }
  const before = node.style.cssText;
  return { apply: () => kept.forEach(([property, value]) => force(node, property, value)), undo: () => (node.style.cssText = before) };
}

function positions(texts) {
  return texts.flatMap(({ node, element }) => {
    const range = element.ownerDocument.createRange();
    range.selectNode(node ?? element);
    const { left, top } = node ? range.getClientRects()[0] ?? { left: 0, top: 0 } : element.getBoundingClientRect();
    const { bottom } = node ? range.getBoundingClientRect() : { bottom: 0 };
    return [left, top, bottom];
  });
}

const samePlaces = (a, b) => a.every((value, index) => Math.abs(value - b[index]) < 0.3);

// A stencil that moved proves nothing, so a clip that cannot be lifted in place stays on.
function liftClips(clips, texts) {
  if (!clips.length) return;
  const before = positions(texts);
  const lifts = clips.map(lift);
  lifts.forEach((each) => each.apply());
  if (samePlaces(before, positions(texts))) return;
  lifts.forEach((each) => each.undo());
  lifts.forEach((each, index) => {
    each.apply();
    if (samePlaces(before, positions(texts))) return;
    each.undo();
    clips[index].shape.lifted = false;
  });
}

function removeStencil() {
  document.adoptedStyleSheets = [];
  CSS.highlights.clear();
}
