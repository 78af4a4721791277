// A page opened from disk may not read pixels, so SVG filters compare the image with its stencil.
// Each filter is applied to the stencil, and brings in the image itself.

const LOST_INK = "#e6128f";
const STENCIL_GAIN = 255 / 64; // a line of text lowers one channel by 64

const alphaFrom = (source, result, weights) =>
  svg("feColorMatrix", { in: source, result, values: `${"0 ".repeat(15)}${weights}` });

function steps(source, result, channels, from) {
  const tableValues = Array.from({ length: 256 }, (_, level) => +(level >= from)).join(" ");
  const functions = [...channels].map((channel) => svg(`feFunc${channel}`, { type: "discrete", tableValues }));
  return svg("feComponentTransfer", { in: source, result }, functions);
}

const merged = (result, ...sources) => svg("feMerge", { result }, sources.map((each) => svg("feMergeNode", { in: each })));
const painted = (source, result, color) => [
  svg("feFlood", { "flood-color": color }),
  svg("feComposite", { in2: source, operator: "in", result }),
];

// Gives "expected" (the stencil's ink), and "halo" and "content" (pixels that far from their background).
function inkClasses(card) {
  const [width, height] = card.pixels;
  const scale = width / parseInt(card.viewport);
  const beyond = (distance, result) => [steps("distance", "far", "RGB", distance), alphaFrom("far", result, "1 1 1 0 0")];
  const reaches = [40, 12, 3];
  return [
    svg("feImage", { href: urlOf(card, card.image), x: 0, y: 0, width, height, preserveAspectRatio: "none", result: "card" }),
    alphaFrom("SourceGraphic", "expected", `${-STENCIL_GAIN} ${-STENCIL_GAIN} ${-STENCIL_GAIN} ${3 * STENCIL_GAIN} 0`),
    steps("expected", "solid", "A", 24),
    svg("feMorphology", { operator: "dilate", radius: 3 * scale }),
    svg("feComposite", { in: "card", operator: "out", result: "around" }),
    // The background of a glyph is what lies around it, spread inwards; the nearest wins.
    reaches.map((reach) => [
      svg("feGaussianBlur", { in: "around", stdDeviation: reach * scale, result: "spread" }),
      steps("spread", `within${reach}`, "A", 32),
    ]),
    merged("background", "card", ...reaches.map((reach) => `within${reach}`), "around"),
    svg("feBlend", { in: "card", in2: "background", mode: "difference", result: "distance" }),
    beyond(card.distances[0], "halo"),
    beyond(card.distances[1], "content"),
  ];
}

let lastId = 0;
const newId = () => `part${++lastId}`;

function filteredStencil(card, view, primitives) {
  const [width, height] = card.pixels;
  const region = intersection(grown(view, 60), [0, 0, width, height]);
  if (!region) return null;
  const id = newId();
  const frame = { id, filterUnits: "userSpaceOnUse", "color-interpolation-filters": "sRGB", ...rectangle(region) };
  return [
    svg("filter", frame, inkClasses(card), primitives),
    svg("image", { href: urlOf(card, card.stencil), width, height, filter: `url(#${id})` }),
  ];
}

const inkLayer = (card, view) =>
  filteredStencil(card, view, [
    svg("feFlood", { "flood-color": "#10131a", "flood-opacity": 0.93, result: "night" }),
    painted("halo", "amber", "#f59e0b"),
    painted("content", "white", "#fff"),
    merged("classes", "night", "amber", "white"),
  ]);

function clippedTo(path, ...children) {
  const id = newId();
  return [svg("clipPath", { id }, path), svg("g", { "clip-path": `url(#${id})` }, children)];
}

// Only within the faults: decoration may be cut off on purpose.
function lostLayer(card, view) {
  const boxes = faultsOf(card).flatMap(({ box }) => (box ? [svg("rect", rectangle(grown(box, 2)))] : []));
  const missing = filteredStencil(card, view, [
    svg("feMorphology", { in: "content", operator: "dilate", radius: 1.5 }),
    svg("feComposite", { in: "expected", operator: "out", result: "missing" }),
    painted("missing", "lost", LOST_INK),
    // A white rim keeps it legible on any colour.
    svg("feMorphology", { in: "missing", operator: "dilate", radius: 1.5, result: "wider" }),
    painted("wider", "rim", "#fff"),
    merged("rimmed", "rim", "lost"),
  ]);
  const outside = svg("path", { d: ring(view, [0, 0, ...card.pixels]), "clip-rule": "evenodd" });
  return [clippedTo(boxes, missing), clippedTo(outside, card.offscreen.map(offscreenLine))];
}

function offscreenLine({ text, box: [left, top, right, bottom], font_size, family, bold }) {
  const font = { "font-size": font_size, "font-family": `${CSS.escape(family)}, sans-serif`, "font-weight": bold ? 700 : 400 };
  const place = { x: left, y: (top + bottom) / 2, textLength: right - left, lengthAdjust: "spacingAndGlyphs" };
  return svg("text", { class: "offscreen", fill: LOST_INK, ...font, ...place }, text);
}
