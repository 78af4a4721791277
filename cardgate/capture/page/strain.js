// How far a layout is from holding its text, by boxes alone. It only guides a search: the gate has the last word.

const INK = 0.46; // em above and below the middle of a line
const SURELY = 0.35; // em of strain that the gate never lets pass
const FAINT = 0.45; // alpha

const depthInside = (a, b) => Math.min(Math.min(a[2], b[2]) - Math.max(a[0], b[0]), a[3] - b[1], b[3] - a[1]);
const depthOutside = (a, b, sides = [0, 1, 2, 3]) => Math.max(...sides.map((side) => (side < 2 ? b[side] - a[side] : a[side] - b[side])));

function lettersOf(text, berth = 0) {
  const range = text.node.ownerDocument.createRange();
  range.selectNode(text.node);
  const em = fontSizeOf(text.element) * scaleOf(text.context.matrix);
  const half = (INK + berth) * em;
  return [...range.getClientRects()].filter((rect) => rect.width).map((rect) => {
    const [left, top, right, bottom] = boxIn(text.context.view, rect);
    return text.vertical ? [left, top, right, bottom] : [left - berth * em, (top + bottom) / 2 - half, right + berth * em, (top + bottom) / 2 + half];
  });
}

// Gives a function that, with a berth of so many em around each line, maps each constraint to its strain: { depth in em, whether it is firm, whether the gate found fault there }.
function strainGauge(found, frame, margin, faults) {
  const texts = found.texts.filter(({ node, run }) => node && run.alpha > 0 && !run.aria_hidden);
  const boxOf = (element, { view }) => boxIn(view, element.getBoundingClientRect());
  const isFaulted = (box) => faults.some((fault) => sharedArea(box, fault.box));
  const safe = [margin, margin, frame[0] - margin, frame[1] - margin];
  const solids = found.solids.filter(({ element, context }) => sharedArea(boxOf(element, context), safe) < BACKDROP * frame[0] * frame[1]);
  const pictures = found.elements.filter(({ element, context }) => element.matches("img, svg") && !context.displaced && !context.ariaHidden);
  // Where letters were covered or lost in their background, only that place is known, and only a run that is partly elsewhere can be kept out of it.
  const isWithin = (line, box, { run }) => sharedArea(line, box) && depthOutside(line, box, [0, 2]) < run.font_size * notes.scale;
  const places = texts.map((text) => faults
    .filter(({ blind, element, box }) => blind && element === text.run.element && !lettersOf(text).every((line) => isWithin(line, box, text)))
    .map(({ box }) => box));

  return (berth) => {
    const strains = new Map();
    const note = (key, depth, firm, faulted) => {
      if (depth > (strains.get(key)?.depth ?? 0)) strains.set(key, { depth, firm, faulted: faulted || strains.get(key)?.faulted });
    };
    const lines = texts.map((text) => lettersOf(text, berth));
    const obstacles = solids.map(({ element, context }) => boxOf(element, context));
    texts.forEach((text, index) => {
      const { context, run } = text;
      const em = run.font_size * notes.scale || 1;
      const holders = [...context.clips, ...context.panels].map(({ node, open }) => [boxOf(node, context), { x: [1, 3], y: [0, 2] }[open]]);
      for (const line of lines[index]) {
        const faulted = isFaulted(line);
        note(`${index} frame`, depthOutside(line, safe) / em, !context.matrix[1], faulted);
        holders.forEach(([box, sides], number) => note(`${index} in ${number}`, (depthOutside(line, box, sides) - 1) / em, !context.matrix[1], faulted));
        places[index].forEach((box, number) => note(`${index} at ${number}`, depthInside(line, box) / em, false, true));
        if (run.alpha < FAINT) continue;
        solids.forEach(({ element }, number) => {
          if (!element.contains(text.element)) note(`${index} on ${number}`, depthInside(line, obstacles[number]) / em, false, faulted);
        });
        for (let other = 0; other < index; other++) {
          if (texts[other].run.block === run.block || texts[other].run.alpha < FAINT) continue;
          const smaller = Math.min(em, texts[other].run.font_size * notes.scale);
          // What is placed by hand must not end up between the lines of a paragraph either.
          for (const box of run.floating && !texts[other].run.floating && lines[other].length ? [around(lines[other])] : lines[other]) note(`${index} with ${other}`, depthInside(line, box) / smaller, false, faulted && isFaulted(box));
        }
      }
    });
    pictures.forEach(({ element, context }, index) => {
      const box = boxOf(element, context);
      const squashed = box[3] - box[1] < 1 && box[2] - box[0] > 16;
      note(`picture ${index}`, squashed ? 1 : depthOutside(box, [0, 0, ...frame]) / 100, false, faults.some((fault) => fault.element === nameOf(element)));
    });
    notes.fits.forEach(({ node }, index) => note(`fit ${index}`, overflowOf(node) && SURELY + overflowOf(node), true, true));
    return strains;
  };
}
