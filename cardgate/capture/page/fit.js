// Makes text smaller: elements with data-fit until they fit, and others by a share that a trial has found.

const FIT_SLACK = 0.3; // em: tight leading lets a line's box, though not its ink, stand out of the element

// The largest whole number from `least` to `most` that fits, or `least`.
function largest(least, most, fits) {
  while (most > least) {
    const middle = Math.ceil((least + most) / 2);
    if (fits(middle)) least = middle;
    else most = middle - 1;
  }
  return least;
}

const fontSizeOf = (element) => parseFloat(styleOf(element).fontSize);

function overflowOf(element) {
  const tall = element.scrollHeight - element.clientHeight - FIT_SLACK * fontSizeOf(element);
  return Math.ceil(Math.max(0, tall, element.scrollWidth - element.clientWidth - 1));
}

function shrinkToFit(element) {
  if (!overflowOf(element)) return;
  const start = fontSizeOf(element);
  const least = Math.min(start, parseFloat(element.dataset.fit) || start);
  const resize = (size) => force(element, "font-size", `${Math.max(size, least)}px`);
  resize(largest(Math.floor(least), Math.ceil(start) - 1, (size) => (resize(size), !overflowOf(element))));
  notes.fits.push({ node: element, start, end: fontSizeOf(element), bounded: true });
}

// Gives a function that sets these elements' type to a percentage of what it is now, in whatever units it was stated.
function resizer(elements) {
  const lengths = elements.map((element) => {
    const { fontSize, lineHeight, letterSpacing } = styleOf(element);
    return Object.entries({ "font-size": fontSize, "line-height": lineHeight, "letter-spacing": letterSpacing }).filter(([, value]) => value.endsWith("px"));
  });
  return (percent) => elements.forEach((element, index) => {
    force(element, "transition", "none");
    for (const [name, value] of lengths[index]) force(element, name, `${(parseFloat(value) * percent) / 100}px`);
  });
}

// Each text is given as the places of its elements in the document, its outermost first.
function shrinkBy({ percent, texts }) {
  const all = selectAll(allRoots(), "*");
  const groups = texts.map((places) => places.map((place) => all[place]).filter(Boolean)).filter((group) => group.length);
  const starts = groups.map(([first]) => fontSizeOf(first));
  resizer([...new Set(groups.flat())])(percent);
  groups.forEach(([node], index) => notes.fits.push({ node, start: starts[index], end: Math.round(10 * fontSizeOf(node)) / 10 }));
}
