// What the copy has run into. A contact that is still there when all the copy is short is the design's own.

const SHORT_COPY = 10; // characters
const LEADING = 0.08; // of a line's box, above and below, holds no ink
const THIN = 8; // px: a box no thicker is a rule
const LOGO = 0.06; // of the card's area, at most
const EDGE = 30; // px at the top and the bottom, which copy can be pushed into
const BACKDROP = 0.8; // of the card's area

function isSolid(element, style, context, panel) {
  if (context.alpha < 0.5 || element.namespaceURI === SVG || !(panel || style.borderWidth !== "0px")) return false;
  return Math.min(element.offsetWidth, element.offsetHeight) <= THIN || /\S/.test(element.textContent);
}

// A panel that grows with its copy can hide a logo, though no letter comes near it.
function panelOverLogo({ element, context }) {
  if (element.localName !== "img" || context.ariaHidden || styleOf(element).pointerEvents === "none") return undefined;
  const { left, top, width, height } = element.getBoundingClientRect();
  if (width * height > LOGO * innerWidth * innerHeight) return undefined;
  return [0.3, 0.7].map((part) => coverAt(element, [left + part * width, top + part * height])).find(Boolean);
}

function lineBoxes(text) {
  const { view } = text.context;
  if (text.pseudo) {
    // Generated text cannot be measured again, but it moves with its element.
    const [left, top] = boxIn(view, text.element.getBoundingClientRect());
    text.hostAt ??= [left, top];
    return text.glyphs.map(({ box }) => box.map((value, side) => value + (side % 2 ? top - text.hostAt[1] : left - text.hostAt[0])));
  }
  const range = text.node.ownerDocument.createRange();
  range.selectNode(text.node);
  return [...range.getClientRects()].map((rect) => boxIn(view, rect));
}

const inkBoxes = (text) => lineBoxes(text).map(([left, top, right, bottom]) => [left, top + LEADING * (bottom - top), right, bottom - LEADING * (bottom - top)]);

const around = (boxes) => [0, 1, 2, 3].map((side) => (side < 2 ? Math.min : Math.max)(...boxes.map((box) => box[side])));

// The pairs whose bounds meet. Going down the page, each is compared only with those that have not yet ended.
function neighbours(things, boxes) {
  const pairs = [];
  let open = [];
  for (const next of things.map((thing) => ({ thing, box: around(boxes.get(thing)) })).sort((a, b) => a.box[1] - b.box[1])) {
    open = open.filter(({ box }) => box[3] > next.box[1]);
    for (const { thing, box } of open) if (sharedArea(box, next.box)) pairs.push([thing, next.thing]);
    open.push(next);
  }
  return pairs;
}

// Where fields are known, the template's own words are part of the design.
function withShortCopy(texts, fields, work) {
  const kept = new Map();
  const whole = new Map();
  for (const { node, run } of texts.filter(({ node }) => node && (!fields.size || fields.has(node)))) {
    const characters = [...node.data.trim()];
    const room = Math.max(1, SHORT_COPY - (kept.get(run.block) ?? 0));
    kept.set(run.block, (kept.get(run.block) ?? 0) + characters.length);
    if (characters.length <= room) continue;
    whole.set(node, node.data);
    node.data = characters.slice(0, room).join("");
  }
  try {
    return whole.size ? work() : [];
  } finally {
    for (const [node, data] of whole) node.data = data;
  }
}

function accidentalContacts(texts, found, [width, height]) {
  const solidBoxes = ({ element, context }) => [boxIn(context.view, element.getBoundingClientRect())];
  const measure = (thing) => thing.edge ?? (thing.run ? inkBoxes(thing) : solidBoxes(thing));
  // A paragraph meets what is placed between its lines, too.
  const within = (boxes, one, other) => (other.run?.floating && !one.run?.floating ? [around(boxes.get(one))] : boxes.get(one));
  const meet = (boxes, one, other) =>
    within(boxes, one, other).some((a) => (other.run ? within(boxes, other, one) : boxes.get(other)).some((b) => sharedArea(a, b)));
  const now = new Map([...texts, ...found.solids].map((thing) => [thing, measure(thing)]));
  const solids = found.solids.filter((solid) => sharedArea(now.get(solid)[0], [0, 0, width, height]) < BACKDROP * width * height);
  const isApart = (text, other) => (other.run ? other.run.block !== text.run.block : !other.element.contains(text.element) && !text.element.contains(other.element));
  const contacts = neighbours([...texts, ...solids], now)
    .map((pair) => (pair[0].run ? pair : pair.reverse()))
    .filter(([text, other]) => text.run && isApart(text, other) && meet(now, text, other));
  for (const logo of solids.filter(({ under }) => under)) {
    const panel = found.solids.find(({ element }) => element === logo.under);
    if (panel && texts.some(({ element }) => panel.element.contains(element))) contacts.push([panel, logo]);
  }
  const edges = [-EDGE, height - EDGE].map((top) => ({ edge: [[0, top, width, top + 2 * EDGE]] }));
  for (const edge of edges) {
    now.set(edge, edge.edge);
    contacts.push(...texts.filter((text) => meet(now, text, edge)).map((text) => [text, edge]));
  }
  if (!contacts.length) return [];
  const accidents = withShortCopy(texts, found.fields, () => {
    const short = new Map([...new Set(contacts.flat())].map((thing) => [thing, measure(thing)]));
    return contacts.filter((pair) => !meet(short, ...pair));
  });
  return accidents.map(([text, other]) => ({
    run: texts.findIndex((each) => (text.run ? each === text : text.element.contains(each.element))),
    by_panel: !text.run,
    ...(other.edge ? { edge: true } : other.run ? { other_run: texts.indexOf(other) } : { element: nameOf(other.element), box: now.get(other)[0] }),
  }));
}
