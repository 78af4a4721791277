// The tree as it is painted: through shadow roots, slots and same-origin frames.

const SVG = "http://www.w3.org/2000/svg";

const styleOf = (element, pseudo) => element.ownerDocument.defaultView.getComputedStyle(element, pseudo);
const shadowOf = (element) => element.shadowRoot ?? shadowRoots.get(element);

function childrenOf(element) {
  if (element.localName === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
  return (shadowOf(element) ?? element).childNodes;
}

// The document, and every shadow root and frame document in it.
function allRoots(root = document, found = []) {
  found.push(root);
  for (const element of root.querySelectorAll("*")) {
    const inner = shadowOf(element) ?? element.contentDocument;
    if (inner) allRoots(inner, found);
  }
  return found;
}

function textNodesIn(root) {
  const walker = (root.ownerDocument ?? root).createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function eachRule(holder, visit) {
  let rules;
  try {
    rules = holder.cssRules ?? holder.styleSheet?.cssRules ?? [];
  } catch {
    return; // a stylesheet from another origin
  }
  [...rules].forEach((rule, index) => (visit(rule, index, holder.styleSheet ?? holder), eachRule(rule, visit)));
}

const force = (element, property, value) => element.style?.setProperty(property, value, "important");

const selectAll = (roots, selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);

function nameOf(element) {
  const own = (node) =>
    node.id ? `${node.localName}#${node.id}` : node.localName + (node.classList[0] ? `.${node.classList[0]}` : "");
  const parent = element.parentElement;
  if (element.id || element.classList[0] || !parent || parent.localName === "body") return own(element);
  return `${own(parent)} > ${own(element)}`;
}

const wordsOf = (element) => (element.innerText || element.textContent).replace(/\s+/g, " ").trim();

// A view takes a document's client rectangles to image pixels.
function boxIn(view, rect) {
  const { x, y, scale } = view;
  return [x + rect.left * scale, y + rect.top * scale, x + rect.right * scale, y + rect.bottom * scale].map(Math.round);
}

const colors = new Map();
let colorCanvas;

// Any computed colour as [red, green, blue, alpha], or null for a gradient or pattern.
function parseColor(text) {
  if (colors.has(text)) return colors.get(text);
  let color = null;
  if (text.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = text.match(/[\d.]+/g).map(Number);
    color = [Math.round(red), Math.round(green), Math.round(blue), alpha];
  } else if (text === "none") {
    color = [0, 0, 0, 0];
  } else if (CSS.supports("color", text)) {
    colorCanvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    colorCanvas.clearRect(0, 0, 1, 1);
    colorCanvas.fillStyle = text;
    colorCanvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = colorCanvas.getImageData(0, 0, 1, 1).data;
    color = [red, green, blue, alpha / 255];
  }
  colors.set(text, color);
  return color;
}

const alphaOf = (text) => parseColor(text)?.[3] ?? 1;
