// Where each grapheme is, and which line it is on.

const segmenter = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const ONE_UNIT_EACH = /^[\t-\r -\u02ff\u0370-\u0482\u2010-\u2027]*$/;
const INKLESS = /^(?![\v\u2028\u2029])[\s\p{Z}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]+$/u; // some fonts draw a box for those three
const EMOJI = /\p{Emoji_Presentation}|\p{Extended_Pictographic}|\ufe0f|\u20e3/u;

function graphemesOf(text) {
  if (ONE_UNIT_EACH.test(text)) return text.split("");
  return Array.from(segmenter.segment(text), (part) => part.segment);
}

// Calls `place(start, end)` for each grapheme that has ink, and keeps those that it gives a box.
function collect(text, data, place) {
  const { glyphs } = text;
  let start = 0;
  for (const grapheme of graphemesOf(data)) {
    const end = start + grapheme.length;
    if (!INKLESS.test(grapheme)) {
      const box = place(start, end);
      if (box) glyphs.push({ grapheme, box, start, end, space: "" });
    } else if (/\s/.test(grapheme) && glyphs.length) glyphs.at(-1).space = " ";
    start = end;
  }
}

function measureNode(text) {
  const { node, context } = text;
  const range = node.ownerDocument.createRange();
  collect(text, node.data, (start, end) => {
    range.setStart(node, start);
    range.setEnd(node, end);
    const rects = range.getClientRects();
    // After a hyphenated break, the first rectangle is the hyphen on the line before.
    let rect = rects[rects.length - 1];
    if (rects.length > 1 && !(rect.width && rect.height)) rect = rects[0];
    return rect && (rect.width || rect.height) ? boxIn(context.view, rect) : null;
  });
}

// The snapshot has one box for each piece of a line. It is shared out by advance width.
function measureGenerated(text, pieces) {
  const { view } = text.context;
  const ruler = canvasFor(`${text.font} ${text.families}`, text.element.ownerDocument);
  const { scrollX, scrollY } = text.element.ownerDocument.defaultView;
  ruler.letterSpacing = `${20 * text.tracking}px`;
  for (const [data, reversed, x, y, width, height] of pieces) {
    const whole = ruler.measureText(data).width || 1;
    const along = (offset) => ruler.measureText(data.slice(0, offset)).width / whole;
    collect(text, data, (start, end) => {
      const [from, to] = reversed ? [1 - along(end), 1 - along(start)] : [along(start), along(end)];
      const [left, top] = [x - scrollX, y - scrollY];
      const tall = text.vertical || Math.abs(text.context.matrix[1]) > Math.abs(text.context.matrix[0]);
      return boxIn(view, tall
        ? { left, right: left + width, top: top + from * height, bottom: top + to * height }
        : { left: left + from * width, right: left + to * width, top, bottom: top + height });
    });
  }
}

function splitLines(text, lines) {
  const [a, b, c, d] = text.context.matrix;
  const [alongX, alongY] = text.vertical ? [c, d] : [a, b];
  const length = Math.hypot(alongX, alongY) || 1;
  const em = text.run.font_size * notes.scale;
  const oneLine = text.onPath || text.pseudo || text.element.namespaceURI === SVG;
  let line;
  for (const glyph of text.glyphs) {
    const [left, top, right, bottom] = glyph.box;
    const across = (alongX * (top + bottom) - alongY * (left + right)) / 2 / length;
    if (!line || (!oneLine && Math.abs(across - line.across) > Math.max(2, 0.15 * em))) {
      line = { text, across, em, glyphs: [], box: [...glyph.box], channel: 0 };
      lines.push(line);
    }
    line.glyphs.push(glyph);
    line.box = [Math.min(line.box[0], left), Math.min(line.box[1], top), Math.max(line.box[2], right), Math.max(line.box[3], bottom)];
    glyph.line = lines.length - 1;
  }
}

function sharedArea(a, b) {
  const width = Math.min(a[2], b[2]) - Math.max(a[0], b[0]);
  const height = Math.min(a[3], b[3]) - Math.max(a[1], b[1]);
  return width > 1 && height > 1 ? width * height : 0;
}

// Lines whose boxes meet get different channels, so that each pixel of the stencil has one owner.
function assignChannels(lines) {
  const placed = newGrid();
  for (const line of lines.toSorted((a, b) => b.em - a.em)) {
    const conflict = [0, 0, 0];
    for (const other of placed.near(line.box)) {
      if (!sharedArea(line.box, other.box)) continue;
      const near = other.glyphs.filter((glyph) => sharedArea(glyph.box, line.box));
      for (const glyph of line.glyphs) for (const each of near) conflict[other.channel] += sharedArea(glyph.box, each.box);
    }
    line.channel = conflict.indexOf(Math.min(...conflict));
    placed.add(line.box, line);
  }
}
