// Draws a card, or a part of it, with its layers. Boxes are left, top, right and bottom, in image pixels.

const MOST_OUTSIDE = 0.4; // how much of what lies beyond an edge is shown, as a share of the card

const grown = ([left, top, right, bottom], by) => [left - by, top - by, right + by, bottom + by];
const rectangle = ([x, y, right, bottom]) => ({ x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) });
const viewBox = (box) => Object.values(rectangle(box)).join(" ");
const ring = (...boxes) => boxes.map(([left, top, right, bottom]) => `M${left} ${top}H${right}V${bottom}H${left}Z`).join("");
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const union = (boxes) => [Math.min, Math.min, Math.max, Math.max].map((pick, at) => pick(...boxes.map((box) => box[at])));

function intersection(a, b) {
  const box = [Math.max, Math.max, Math.min, Math.min].map((pick, at) => pick(a[at], b[at]));
  return box[0] < box[2] && box[1] < box[3] ? box : null;
}

const outlined = (box) => ["casing", "box"].map((kind) => svg("rect", { class: kind, rx: 4, ...rectangle(box) }));

// `unit` is about one screen pixel.
function tag(text, x, y, view, unit) {
  const [width, height] = [(13 + 7.5 * text.length) * unit, 20 * unit];
  [x, y] = [clamp(x - 10 * unit, view[0], view[2] - width), clamp(y - 14 * unit, view[1], view[3] - height)];
  return svg("g", { class: "tag" },
    svg("rect", { x, y, width, height, rx: height / 2 }),
    svg("text", { x: x + width / 2, y: y + height / 2, "font-size": 12.5 * unit }, text));
}

function faultLayer(card, view, unit) {
  const taken = [];
  const shown = card.remarks.filter((remark) => !remark.advice || card.verdict === "pass");
  const marks = shown.map((remark, index) => {
    if (!remark.box) return [];
    const box = grown(remark.box, 4 * unit);
    let [x, y] = box;
    while (taken.some((other) => Math.hypot(other[0] - x, other[1] - y) < 20 * unit)) x += 22 * unit;
    taken.push([x, y]);
    const attributes = { class: remark.advice ? "hint" : "fault", "data-remark": index };
    return [outlined(box), tag(`${index + 1}`, x - 4 * unit, y, view, unit)].map((part) => svg("g", attributes, part));
  });
  return [marks.map(([box]) => box), marks.map(([, number]) => number)];
}

// These are drawn by the gate.
const overlay = (card, name) => card.layers[name] && svg("image", { href: urlOf(card, card.layers[name]), width: card.pixels[0], height: card.pixels[1] });

let clips = 0;

// No picture holds the lines that left the card, so they are set again here.
function lostLayer(card, view) {
  const id = `outside${++clips}`;
  const outside = svg("clipPath", { id }, svg("path", { d: ring(view, [0, 0, ...card.pixels]), "clip-rule": "evenodd" }));
  return [overlay(card, "lost"), outside, svg("g", { "clip-path": `url(#${id})` }, card.offscreen.map(offscreenLine))];
}

function offscreenLine({ text, box: [left, top, right, bottom], font_size, family, bold }) {
  const font = { "font-size": font_size, "font-family": `${CSS.escape(family)}, sans-serif`, "font-weight": bold ? 700 : 400 };
  const place = { x: left, y: (top + bottom) / 2, textLength: right - left, lengthAdjust: "spacingAndGlyphs" };
  return svg("text", { class: "offscreen", ...font, ...place }, text);
}

const keptClear = (card, inner) => [
  svg("path", { class: "wash", d: ring([0, 0, ...card.pixels], inner) }),
  svg("rect", { class: "guide", ...rectangle(inner) }),
];

const bandLayer = (card, view, unit) =>
  svg("g", { class: "band" },
    keptClear(card, grown([0, 0, ...card.pixels], -card.layout.margin)),
    card.layout.bands.map((box, index) => [outlined(grown(box, 3 * unit)), tag(`band ${index + 1}`, box[2] + 16 * unit, box[1] + 10 * unit, view, unit)]));

const orderLayer = (card, view, unit) =>
  card.layout.orders.map((boxes) =>
    svg("g", { class: "order" },
      svg("polyline", { class: "guide", points: boxes.map((box) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]).join(" ") }),
      boxes.map((box) => outlined(grown(box, 6 * unit))),
      boxes.map((box, index) => tag(`${index + 1}`, box[2] + 4 * unit, box[3] + 8 * unit, view, unit))));

function footerLayer(card, view, unit) {
  const box = grown(card.layout.footer, 6 * unit);
  return svg("g", { class: "foot" }, outlined(box), tag("footer", (box[0] + box[2]) / 2, box[1], view, unit));
}

const LAYERS = [
  {
    id: "faults", name: "Faults", depth: 6, draw: faultLayer,
    has: (card) => card.remarks.some((remark) => remark.box),
  },
  {
    id: "lost", name: "Lost ink", depth: 1, draw: lostLayer,
    has: (card) => card.layers.lost || card.offscreen.length,
    legend: () => "Pink is text that should be there and cannot be seen.",
  },
  {
    id: "ink", name: "Ink classes", depth: 0, draw: (card) => overlay(card, "ink"),
    has: (card) => card.layers.ink,
    legend: ({ distances: [halo, ink] }) => `Each letter's edge as it was measured: white is content (${ink} or more from its background), amber is halo (from ${halo}), and pink is less.`,
  },
  {
    id: "bands", name: "Bands and margins", depth: 3, draw: bandLayer,
    has: (card) => card.layout?.bands?.length,
    legend: (card) => `Each band must keep ${card.layout.margin} px from every edge.`,
  },
  {
    id: "zone", name: "Safe zone", depth: 2, draw: (card) => svg("g", { class: "zone" }, keptClear(card, card.layout.safe_zone)),
    has: (card) => card.layout?.safe_zone,
    legend: () => "The platform may crop or cover the orange area.",
  },
  {
    id: "order", name: "Reading order", depth: 4, draw: orderLayer,
    has: (card) => card.layout?.orders?.length,
    legend: () => "Purple numbers give the order that was meant.",
  },
  { id: "footer", name: "Footer", depth: 5, draw: footerLayer, has: (card) => card.layout?.footer },
];

function figure(card, view, layers, attributes, extra) {
  const [width, height] = card.pixels;
  const unit = Math.max((view[2] - view[0]) / Math.min(innerWidth, 720), (view[3] - view[1]) / 640);
  const drawn = layers.toSorted((a, b) => a.depth - b.depth);
  return svg("svg", { viewBox: viewBox(view), role: "img", ...attributes },
    svg("image", { href: urlOf(card, card.image), width, height }),
    drawn.map((layer) => svg("g", { "data-layer": layer.id }, layer.draw(card, view, unit))),
    svg("rect", { class: "edge", width, height }),
    extra);
}

// The card, and the faults that lie just beyond it.
function wholeFigure(card, layers) {
  const frame = [0, 0, ...card.pixels];
  const longest = Math.max(...card.pixels);
  const reach = grown(frame, MOST_OUTSIDE * longest);
  const near = faultsOf(card).flatMap(({ box, victims }) => [box, ...victims]).map((box) => box && intersection(box, reach)).filter(Boolean);
  const view = grown(union([frame, ...near]), longest / 90);
  return figure(card, view, layers, { "aria-label": card.alt || `The card ${card.id}` });
}

function zoomedFigure(card, remark, layers) {
  const { x, y, width, height } = rectangle(remark.box);
  if (width > 0.6 * card.pixels[0] && height > 0.6 * card.pixels[1]) return null; // it would be no closer
  const room = card.pixels[0] / 24;
  const across = Math.max(width + 2 * room, 1.5 * (height + 2 * room), card.pixels[0] / 3);
  const down = Math.max(height + 2 * room, across / 4);
  const [left, top] = [x + (width - across) / 2, y + (height - down) / 2];
  const box = svg("g", { class: remark.advice ? "hint" : "fault" }, outlined(grown(remark.box, across / 120)));
  const lost = layers.filter((layer) => layer.id === "lost");
  return figure(card, [left, top, left + across, top + down], lost, { class: "zoom", "aria-label": `Close-up: ${remark.title}` }, box);
}
