// Words that have no text node to measure: those in form controls, and those drawn on a canvas.

const LETTERING_SLACK = 0.15; // em that may be cut off without the loss of a letter
const WORDLESS_INPUTS = /^(hidden|checkbox|radio|range|color|image|file|password|date|time|month|week|datetime-local)$/;
const MOST_DRAWN = 500;

const drawnWords = activity.drawnWords ??= new WeakMap(); // by canvas

function canvasBox(pen, left, top, right, bottom) {
  const corners = [[left, top], [right, top], [right, bottom], [left, bottom]].map(([x, y]) => pen.getTransform().transformPoint({ x, y }));
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

function afterDrawing(name, note) {
  const draw = CanvasRenderingContext2D.prototype[name];
  CanvasRenderingContext2D.prototype[name] = function (...values) {
    draw.apply(this, values);
    if (!activity.frozen) note(this, ...values);
  };
}

function noteDrawn(pen, value, x, y, widest = Infinity) {
  const [text, all] = [String(value), drawnWords.get(pen.canvas) ?? []];
  // Single letters and faint words are texture.
  if (text.trim().length < 2 || all.length >= MOST_DRAWN || pen.globalAlpha < 0.5 || (typeof pen.fillStyle === "string" && alphaOf(pen.fillStyle) < 0.5)) return;
  const ink = pen.measureText(text);
  const squeeze = Math.min(1, widest / ink.width);
  const box = canvasBox(pen, x - ink.actualBoundingBoxLeft * squeeze, y - ink.actualBoundingBoxAscent, x + ink.actualBoundingBoxRight * squeeze, y + ink.actualBoundingBoxDescent);
  if (box.every(Number.isFinite)) drawnWords.set(pen.canvas, [...all, { text, box, font: pen.font, size: [pen.canvas.width, pen.canvas.height] }]);
}

function noteErased(pen, x, y, width, height) {
  if (!drawnWords.get(pen.canvas)?.length) return;
  const [left, top, right, bottom] = canvasBox(pen, x, y, x + width, y + height);
  const stays = ({ box }) =>
    Math.max(box[0], 0) < left || Math.max(box[1], 0) < top || Math.min(box[2], pen.canvas.width) > right || Math.min(box[3], pen.canvas.height) > bottom;
  drawnWords.set(pen.canvas, drawnWords.get(pen.canvas).filter(stays));
}

afterDrawing("fillText", noteDrawn);
afterDrawing("clearRect", noteErased);
afterDrawing("fillRect", noteErased);

function canvasLettering(canvas, context) {
  const [left, top, right, bottom] = boxIn(context.view, canvas.getBoundingClientRect());
  const [across, down] = [(right - left) / canvas.width, (bottom - top) / canvas.height];
  // Resizing a canvas clears it.
  const current = (drawnWords.get(canvas) ?? []).filter(({ size }) => size[0] === canvas.width && size[1] === canvas.height);
  return current.map(({ text, box, font }) => {
    const [, em, families] = font.match(/([\d.]+)px\S* (.*)/) ?? [font, 10, "sans-serif"];
    const cut = Math.max(-box[0], -box[1], box[2] - canvas.width, box[3] - canvas.height) > LETTERING_SLACK * em;
    return { text, families, cut, box: box.map((value, side) => Math.round(side % 2 ? top + value * down : left + value * across)) };
  });
}

function controlLettering(control, style, context) {
  const text = control.localName === "select" ? control.selectedOptions[0]?.label : control.value || control.placeholder;
  if (!text?.trim() || WORDLESS_INPUTS.test(control.type)) return [];
  const em = parseFloat(style.fontSize);
  const ruler = canvasFor(`${style.fontStyle.split(" ")[0]} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`, control.ownerDocument);
  if (style.letterSpacing !== "normal") ruler.letterSpacing = style.letterSpacing;
  const wide = ruler.measureText(text).width - (control.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight));
  const over = control.localName === "textarea"
    ? Math.max(control.scrollHeight - control.clientHeight - parseFloat(style.paddingBottom) - 0.2 * em, control.scrollWidth - control.clientWidth)
    : wide;
  return [{ text, families: style.fontFamily, cut: over > LETTERING_SLACK * em, box: boxIn(context.view, control.getBoundingClientRect()) }];
}

function noteLettering(element, style, context, found) {
  if (context.ariaHidden || context.alpha < 0.5 || !element.clientWidth) return;
  const all = element.localName === "canvas" ? canvasLettering(element, context) : element.form !== undefined && element.localName !== "object" ? controlLettering(element, style, context) : [];
  found.lettering.push(...all.map((each) => ({ ...each, node: element, element: nameOf(element), allow: context.allow })));
}
