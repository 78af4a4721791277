// The steps that the capture calls, after settle and freeze: inspect, then survey.

let walked;

// Reads the page as it is painted. Says whether it has generated text, which needs a layout snapshot.
function inspect({ origin: [x, y], scale, allow, masks, describe }) {
  notes.scale = scale;
  const view = { x: -x * scale, y: -y * scale, scale };
  const roots = allRoots();
  const found = walkCard(view, allow);
  notes.opaque = opaqueElements(roots);
  const shapes = [];
  const indexes = (list) => list.flatMap((each) => {
    if (each.shape === undefined && (each.shape = each.measure())) {
      each.index = shapes.push(each.shape) - 1;
      if (each.stuck) each.shape.lifted = false;
    }
    return each.shape ? [each.index] : [];
  });
  for (const text of found.texts) {
    text.run = { ...text.run, clips: indexes(text.context.clips), panels: indexes(text.context.panels), under: coverOf(text) };
  }
  for (const solid of found.solids) solid.under = panelOverLogo(solid);
  const boxOf = (element) => boxIn(view, element.getBoundingClientRect());
  const waived = document.querySelector("meta[name='card-footer' i][content='none' i]") || notes.card.dataset?.footer === "none";
  const footers = [...notes.card.querySelectorAll("footer")].filter((each) => !each.closest(QUOTING_TAGS.join()) && wordsOf(each));
  walked = {
    roots, found,
    survey: {
      viewport: [innerWidth, innerHeight],
      shapes,
      items: found.items,
      pictures: found.pictures,
      fits: notes.fits.filter(({ node }) => notes.card.contains(node))
        .map(({ node, start, end, bounded }) => ({
          element: nameOf(node), text: wordsOf(node), box: boxOf(node), field: firstFieldIn(node, found.fields),
          start, end, overflow: bounded ? overflowOf(node) : 0,
        })),
      allowances: [...found.allowances.values()],
      errors: activity.errors.slice(0, 10),
      unseen: found.unseen,
      footer: waived ? "waived" : footers.length ? "declared" : "absent",
      settled: notes.settled,
      unfinished: isUnfinished(),
      undefined_classes: undefinedClasses(roots, found),
      console_errors: activity.consoleErrors + activity.errors.length,
      elements: describe ? describeElements(found) : [],
      masks: masks.flatMap((selector) => selectAll(roots, selector)).map(boxOf),
    },
  };
  return found.hosts.length > 0;
}

// What is painted over either end of a line. It only names a cause: the pixels say whether anything is hidden.
function coverOf({ node, element, run }) {
  if (!node || run.inert) return undefined;
  const range = node.ownerDocument.createRange();
  range.selectNode(node);
  for (const { left, top, right, bottom } of [...range.getClientRects()].slice(0, 12)) {
    const inset = Math.min(right - left, bottom - top) / 3;
    for (const point of [[left + inset, top + inset], [right - inset, bottom - inset]]) {
      const cover = coverAt(element, point);
      if (cover) return nameOf(cover);
    }
  }
}

// By document. A hit test looks at the whole page, so it is made only where something opaque lies.
function opaqueElements(roots) {
  const grids = new Map();
  for (const element of selectAll(roots, "*").filter(isOpaque)) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (!grids.has(element.ownerDocument)) grids.set(element.ownerDocument, newGrid());
    grids.get(element.ownerDocument).add([left, top, right, bottom], { element, left, top, right, bottom });
  }
  return grids;
}

function coverAt(element, point) {
  const [x, y] = point;
  const mayCover = ({ element: other, left, top, right, bottom }) =>
    x >= left - 1 && x <= right + 1 && y >= top - 1 && y <= bottom + 1 && !other.contains(element) && !element.contains(other);
  if (![...(notes.opaque.get(element.ownerDocument)?.near([x, y, x, y]) ?? [])].some(mayCover)) return undefined;
  const top = element.getRootNode().elementFromPoint(...point);
  for (let cover = top; cover && !cover.contains(element) && !element.contains(cover); cover = cover.parentElement) {
    if (isOpaque(cover)) return cover;
  }
}

function isOpaque(element) {
  const style = styleOf(element);
  if (style.opacity !== "1" || style.mixBlendMode !== "normal") return false;
  return element.localName === "img" || alphaOf(style.backgroundColor) === 1 || style.backgroundImage.startsWith("url");
}

// A clip matters only where it comes near the text inside it.
function clipsWorthLifting(texts, frame) {
  const near = new Set();
  for (const text of texts) {
    const reach = 0.5 * text.run.font_size * notes.scale;
    for (const clip of text.context.clips) {
      if (!clip.liftable || !clip.shape || near.has(clip)) continue;
      const { centre: [x, y], size, radii, matrix } = clip.shape;
      const corner = 0.3 * Math.max(...radii);
      const [across, down] = [(size[0] / 2 - corner) * Math.abs(matrix[0]), (size[1] / 2 - corner) * Math.abs(matrix[3])];
      if (x - across <= 0 && y - down <= 0 && x + across >= frame[0] && y + down >= frame[1]) continue;
      const close = ({ box }) =>
        box[0] - reach < x - across || box[2] + reach > x + across || box[1] - reach < y - down || box[3] + reach > y + down;
      if (matrix[1] || matrix[2] || text.glyphs.some(close)) near.add(clip);
    }
  }
  return [...near];
}

// Leaves the page as its stencil, and returns what was measured.
async function survey({ generated, frame }) {
  const { roots, found, survey } = walked;
  const failed = [...(await brokenPictures(found)), ...discardedFiles(roots)];
  const fonts = failedFonts(roots);
  const anchors = found.texts.filter((text) => !text.context.clips.some((clip) => clip.truncates));
  const painted = positions(anchors);
  paintOnlyText(roots, found);
  const lines = [];
  for (const text of found.texts) {
    text.glyphs = [];
    if (text.pseudo) measureGenerated(text, generated[`${text.host} ${text.pseudo}`] ?? []);
    else measureNode(text);
    if (text.run.font_size < 1) text.glyphs = [];
    splitLines(text, lines);
  }
  survey.stencil_moved = !samePlaces(painted, positions(anchors));
  found.texts.forEach((text, index) => {
    const spaced = text.spaceAfter || /^\s/.test(found.texts[index + 1]?.node?.data ?? "");
    if (spaced && text.glyphs.length) text.glyphs.at(-1).space = " ";
  });
  const texts = found.texts.filter((text) => text.glyphs.length);
  assignChannels(lines);
  survey.contacts = accidentalContacts(texts, found, frame);
  liftClips(clipsWorthLifting(texts, frame), texts);
  survey.unavailable_fonts = [...inspectFonts(texts, found.lettering), ...fonts.absent];
  survey.lettering = found.lettering.map(({ text, element, box, cut, missing, allow }) => ({ text, element, box, cut, missing, allow }));
  inkLines(lines, found);

  survey.unseen.push(...unseenFields(found.fields, found));
  survey.channels = lines.map((line) => line.channel);
  survey.runs = texts.map(({ run, glyphs, node }) => ({
    ...run,
    fields: fieldsOfGlyphs(found.fields.get(node) ?? [], glyphs),
    joined: /\u00a0\S+\u00a0\S+\u00a0/.test(node?.data),
    glyphs: glyphs.map((glyph) => glyph.grapheme + glyph.space),
    boxes: glyphs.flatMap((glyph) => glyph.box),
    lines: glyphs.map((glyph) => glyph.line),
    emoji: glyphs.flatMap((glyph, index) => (glyph.grapheme > "\u2100" || glyph.grapheme.length > 1) && EMOJI.test(glyph.grapheme) ? [index] : []),
  }));
  const brief = (url) => (url.startsWith("data:") ? `${url.slice(0, 30)}…${url.length}` : url);
  for (const each of [...survey.pictures, ...failed]) each.url = brief(each.url);
  const shown = new Set(found.elements.map(({ element }) => element));
  const spare = selectAll(roots, "img").filter((image) => !shown.has(image));
  return JSON.stringify(
    { survey: { ...survey, failed }, broken_fonts: fonts.broken, spare_images: spare.map((image) => image.currentSrc) },
    (key, value) => (typeof value === "string" ? value.toWellFormed() : value),
  );
}

// Readies the document to be rewritten with another card.
function reset() {
  removeStencil();
  watchForFields();
}

Object.defineProperty(window, "__cardgate", { value: { activity, standIn, tryLayouts, settle, select, freeze, inspect, survey, reset } });
