// Which field of the card's data each piece of text was printed from.

const MARKED = /\ufdd0([^\ufdd1]*)\ufdd1([^\ufdd2]*)\ufdd2/g; // as capture/recipe.py writes it

let printed; // for each text node that came with marks: its element, its text without them, and where its fields are
let readByScripts;

// An observer is called before the parser runs a script, so no script of the card's meets a mark.
const markWatcher = new MutationObserver(takeMarks);

function watchForFields() {
  printed = new Map();
  readByScripts = new WeakSet();
  markWatcher.observe(document, { childList: true, characterData: true, subtree: true });
}

function takeMarks(records) {
  for (const record of records) {
    for (const node of record.addedNodes.length ? record.addedNodes : [record.target]) {
      if (node.nodeType === Node.TEXT_NODE) unmark(node);
    }
  }
}

// The parser may add to a node that has been here before.
function unmark(node) {
  if (!node.data.includes("\ufdd2")) return;
  const spans = printed.get(node)?.spans ?? [];
  let removed = 0;
  const data = node.data.replace(MARKED, (whole, field, words, at) => {
    spans.push([decodeURIComponent(field), at - removed, at - removed + words.length]);
    removed += whole.length - words.length;
    return words;
  });
  if (!removed) return;
  node.data = data;
  printed.set(node, { element: node.parentElement, spans, data });
}

// Data in an element that is not displayed may only be there for a script to read, and to print in its own way.
for (const [owner, name] of [[Node, "textContent"], [Element, "innerHTML"], [HTMLElement, "innerText"]]) {
  const property = Object.getOwnPropertyDescriptor(owner.prototype, name);
  Object.defineProperty(owner.prototype, name, {
    ...property,
    get() {
      if (!activity.frozen) readByScripts.add(this);
      return property.get.call(this);
    },
  });
}

// The spans of each text node as it stands. Where a script has rewritten an element's field, its new text is that field.
function fieldsNow() {
  markWatcher.disconnect();
  const fields = new Map();
  for (const [node, { element, spans, data }] of printed) {
    if (node.isConnected && node.data.startsWith(data)) fields.set(node, spans);
    else if (element?.isConnected && element !== document.body) {
      for (const heir of textNodesIn(element)) if (!fields.has(heir)) fields.set(heir, [[spans[0][0], 0, heir.length]]);
    }
  }
  return fields;
}

function firstFieldIn(element, fields) {
  for (const [node, spans] of fields) if (element.contains(node)) return spans[0][0];
}

// A run's spans, counted in glyphs.
function fieldsOfGlyphs(spans, glyphs) {
  return spans.flatMap(([field, from, to]) => {
    const first = glyphs.findIndex((glyph) => glyph.start >= from && glyph.start < to);
    return first < 0 ? [] : [[field, first, glyphs.findLastIndex((glyph) => glyph.start < to) + 1]];
  });
}

// The data that is in the card but was given no glyphs, and that nobody has excused.
function unseenFields(fields, found) {
  const seen = new Set(found.texts.filter((text) => text.glyphs.length).map((text) => text.node));
  const helpers = new Set(found.helpers);
  const excuses = ["[data-allow~=hidden i]", "[aria-hidden=true]", ...found.allow.filter(({ check }) => check === "hidden").map(({ selector }) => selector)];
  return [...fields].flatMap(([node, spans]) => {
    const element = node.parentElement;
    if (seen.has(node) || !element || !notes.card.contains(node) || element.closest([...CONTROL_TAGS, ...UNPAINTED_TAGS].join())) return [];
    const outer = [];
    for (let each = element; each && each !== document.body; each = each.parentElement) outer.push(each);
    if (outer.some((each) => readByScripts.has(each) || each.matches(excuses.join()))) return [];
    const common = { element: nameOf(element), for_screen_readers: outer.some((each) => helpers.has(each)) };
    return spans.map(([field, from, to]) => ({ ...common, field, text: node.data.slice(from, to).replace(/\s+/g, " ").trim() }))
      .filter(({ text }) => text && !INKLESS.test(text));
  });
}

watchForFields();
// In a page with no script of its own, this runs only once the page has been parsed.
textNodesIn(document).forEach(unmark);
