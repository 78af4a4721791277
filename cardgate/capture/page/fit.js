// Opt-in shrink-to-fit, for elements with data-fit.

const FIT_SLACK = 0.3; // em: tight leading lets a line's box, though not its ink, stand out of the element

// How many characters must go for the rest to fit, found by trying: from a word that is too wide, else from the end.
function excessOf(element, overflow) {
  const wide = element.scrollWidth > element.clientWidth + 1;
  let longest = { text: "" };
  for (const each of textNodesIn(element)) {
    for (const part of each.data.matchAll(wide ? /\S+/g : /\S[^]*/g)) {
      if (part[0].length > longest.text.length) longest = { node: each, text: part[0], start: part.index };
    }
  }
  const { node, text, start } = longest;
  if (!node) return { text, excess: 0 };
  const whole = node.data;
  let kept = 0;
  for (let tooMany = text.length; tooMany - kept > 1; ) {
    const middle = (kept + tooMany) >> 1;
    node.data = whole.slice(0, start + middle) + whole.slice(start + text.length);
    if (overflow()) tooMany = middle;
    else kept = middle;
  }
  node.data = whole;
  return { text: text.replace(/\s+/g, " ").trim(), excess: text.length - kept };
}

function shrinkToFit(element) {
  const start = parseFloat(styleOf(element).fontSize);
  const overflowAt = (size) => {
    if (size !== start) force(element, "font-size", `${size}px`);
    const tall = element.scrollHeight - element.clientHeight - FIT_SLACK * size;
    return Math.max(0, tall, element.scrollWidth - element.clientWidth - 1);
  };
  if (!overflowAt(start)) return;
  let fits = Math.min(start, parseFloat(element.dataset.fit) || start);
  for (let tooBig = start; tooBig - fits > 1; ) {
    const middle = Math.round((fits + tooBig) / 2);
    if (middle >= tooBig) break;
    if (overflowAt(middle)) tooBig = middle;
    else fits = middle;
  }
  const overflow = Math.ceil(overflowAt(fits));
  notes.fits.push({ node: element, start, end: fits, overflow, excess: 0, ...(overflow && excessOf(element, () => overflowAt(fits))) });
}
