// One pass over the card's elements, before the stencil restyles them.

const UNPAINTED_TAGS = new Set(["head", "script", "style", "defs", "mask", "clipPath", "symbol", "pattern", "title", "desc"]);
const CONTROL_TAGS = new Set(["textarea", "select", "input", "canvas", "video", "object"]);
const HOST = "data-cardgate";

function walkCard(view, allow) {
  const found = {
    texts: [], helpers: [], hosts: [], items: [], pictures: [], filtered: [], elements: [], unseen: [],
    brokenPictures: [], doubtfulImages: [], solids: [], lettering: [],
    groups: new Map(), allowances: new Map(), blocks: 0, allow, fields: fieldsNow(),
    characters: (notes.card.querySelector("body") ?? notes.card).textContent.length,
  };
  const context = {
    view, matrix: IDENTITY.map((value) => value * view.scale), alpha: 1, behind: "rgb(255, 255, 255)",
    block: -1, clips: [], panels: [], items: [], allow: [],
  };
  for (let outer = notes.card.parentElement; outer; outer = outer.parentElement) {
    const style = styleOf(outer);
    applyEffects(context, style);
    context.language ??= languageOf(outer);
    context.matrix = multiply(ownMatrix(style) ?? IDENTITY, context.matrix);
  }
  visit(notes.card, context, found);
  return found;
}

function visit(element, outer, found) {
  if (UNPAINTED_TAGS.has(element.localName)) return;
  const style = styleOf(element);
  if (style.display === "none") return;
  const context = enter(element, style, outer, found);
  if (!context) return void found.helpers.push(element);
  const visible = style.visibility === "visible";
  if ((!visible || !scaleOf(context.matrix)) && !context.ariaHidden && !context.allow.includes("hidden")) {
    const own = [...childrenOf(element)].filter((child) => child.nodeType === Node.TEXT_NODE && !found.fields.has(child));
    const text = own.map((child) => child.data).join("").trim();
    if (text) found.unseen.push({ text: text.replace(/\s+/g, " "), element: nameOf(element), title: context.heading === 1 });
  }
  if (visible) {
    found.elements.push({ element, style, context });
    noteItem(element, style, context, found);
    notePictures(element, style, context, found);
  }
  if (element.localName === "iframe") return visible ? visitFrame(element, style, context, found) : undefined;
  if (visible && CONTROL_TAGS.has(element.localName)) noteLettering(element, style, context, found);
  if (CONTROL_TAGS.has(element.localName) || style.contentVisibility === "hidden") return;
  if (element.localName === "text") context.panels = drawnPanels(element, context);

  const marked = style.display.includes("list-item") && (style.listStyleType !== "none" || styleOf(element, "::marker").content !== "normal");
  if (marked) noteGenerated(element, "marker", context, found);
  noteGenerated(element, "before", context, found);
  const folded = element.localName === "details" && !element.open;
  let look;
  for (const child of childrenOf(element)) {
    if (folded && child.localName !== "summary") continue;
    if (child.nodeType === Node.ELEMENT_NODE) visit(child, context, found);
    else if (child.nodeType !== Node.TEXT_NODE || !visible) continue;
    else if (/\S/.test(child.data)) {
      look ??= lookOf(element, style, context);
      found.texts.push({ node: child, element, context, ...look });
    } else if (found.texts.length) found.texts.at(-1).spaceAfter = true;
  }
  if (element.localName === "br" && found.texts.length) found.texts.at(-1).spaceAfter = true;
  noteGenerated(element, "after", context, found);
}

function visitFrame(frame, style, context, found) {
  const root = frame.contentDocument?.documentElement;
  if (!root) return;
  const rect = frame.getBoundingClientRect();
  const scale = scaleOf(context.matrix);
  const view = {
    x: context.view.x + rect.left * context.view.scale + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: context.view.y + rect.top * context.view.scale + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
  const clips = [...context.clips, lazyShape(frame, style, context, { stuck: true })];
  visit(root, { ...context, view, clips, panels: [] }, found);
}

// SVG has no boxes that text flows in: a label belongs to the shape drawn just before it, if it is mostly on it.
function drawnPanels(text, context) {
  const shape = text.previousElementSibling;
  if (shape?.localName !== "rect" && shape?.localName !== "circle") return [];
  if (text.querySelector("textPath")) return [];
  const [own, other] = [text.getBoundingClientRect(), shape.getBoundingClientRect()];
  const [x, y] = [own.left + own.width / 2, own.top + own.height / 2];
  if (x < other.left || x > other.right || y < other.top || y > other.bottom || other.height < 0.8 * own.height) return [];
  const style = styleOf(shape);
  return [lazyShape(shape, style, { ...context, matrix: matrixOf(shape, style, context) })];
}

function lookOf(element, style, context, pseudo = "") {
  const drawn = element.namespaceURI === SVG;
  const fill = parseColor(drawn ? style.fill : style.webkitTextFillColor);
  const stroke = drawn ? style.stroke : style.webkitTextStrokeColor;
  const stroked = parseFloat(drawn ? style.strokeWidth : style.webkitTextStrokeWidth) > 0 && alphaOf(stroke) > 0;
  const fillAlpha = (fill?.[3] ?? 1) * (drawn ? Number(style.fillOpacity) : 1);
  const pictured = !fill || (context.pictureFilled && fillAlpha < 1);
  const hollow = stroked && !pictured && fillAlpha < 0.1;
  const outlined = stroked || context.outlined || style.textShadow !== "none";
  const plain = !pictured && !context.altered && !hollow;
  const family = style.fontFamily;
  return {
    font: `${style.fontStyle.split(" ")[0]} ${style.fontWeight} 20px`,
    families: family,
    tracking: parseFloat(style.letterSpacing) / parseFloat(style.fontSize) || 0,
    vertical: !style.writingMode.startsWith("horizontal"),
    onPath: drawn && Boolean(element.closest("textPath, [rotate]")),
    run: {
      element: nameOf(element) + (pseudo && `::${pseudo}`),
      block: context.block,
      font_size: Math.round((10 * parseFloat(style.fontSize) * scaleOf(context.matrix)) / notes.scale) / 10,
      family: family.split(",")[0].replaceAll('"', ""),
      color: plain ? fill.slice(0, 3) : undefined,
      alpha: context.alpha * (pictured ? 1 : hollow ? alphaOf(stroke) : fillAlpha),
      bold: Number(style.fontWeight) >= 600,
      monospace: /mono|courier|consol|menlo|\bcode\b/i.test(family),
      outlined, hollow,
      language: context.language, left_to_right: style.direction === "ltr" && style.unicodeBidi !== "plaintext",
      inert: style.pointerEvents === "none" || style.userSelect === "none" || context.sunk,
      struck: context.struck, masked: context.masked, floating: context.floating, animated: context.animated,
      heading: context.heading, code: context.code, cell: context.cell, aria_hidden: context.ariaHidden,
      footer: context.footer, slide_number: context.slideNumber, items: context.items, allow: context.allow,
    },
  };
}

// Scripts cannot measure generated text, so its host is tagged for a layout snapshot to find.
function noteGenerated(element, pseudo, outer, found) {
  if (element.namespaceURI === SVG) return;
  const style = styleOf(element, `::${pseudo}`);
  const { content } = style;
  if (pseudo !== "marker" && (content === "none" || content === "normal" || style.display === "none")) return;
  if (style.visibility !== "visible" || !/^normal$|quote|counter|"[^"]*[^"\s]/.test(content.replace(/url\(".*?"\)|"\s*"/g, ""))) return;
  const floating = style.position === "absolute" || style.position === "fixed";
  const context = { ...outer, matrix: matrixOf(element, style, outer) };
  applyEffects(context, style);
  context.floating ||= floating;
  if (pseudo === "marker" || isDisplaced(style, floating)) context.panels = [];
  if (!element.hasAttribute(HOST)) element.setAttribute(HOST, found.hosts.length);
  const text = { element, pseudo, host: element.getAttribute(HOST), context, ...lookOf(element, style, context, pseudo) };
  text.run.generated = true;
  if (pseudo === "marker" || style.display !== "inline") text.run.block = found.blocks++;
  found.hosts.push(text);
  found.texts.push(text);
}

function noteItem(element, style, context, found) {
  const stated = parseFloat(element.getAttribute("data-order"));
  const listed = element.localName === "li" && element.parentElement?.localName === "ol";
  if ((!listed && Number.isNaN(stated)) || context.ariaHidden || element === notes.card) return;
  // Stated ranks make one order for the whole card; a rank that comes again starts another.
  let key = element.parentElement;
  if (!Number.isNaN(stated)) {
    const depth = `stated ${context.items.length}`;
    const again = found.items.filter((item) => item.depth === depth && item.rank === stated).length;
    key = `${depth} ${again}`;
  }
  if (!found.groups.has(key)) found.groups.set(key, found.groups.size);
  const flow = styleOf(element.parentElement ?? element);
  found.items.push({
    group: found.groups.get(key),
    rank: Number.isNaN(stated) ? found.items.length : stated,
    depth: Number.isNaN(stated) ? undefined : `stated ${context.items.length}`,
    element: nameOf(element),
    box: boxIn(context.view, element.getClientRects()[0] ?? element.getBoundingClientRect()),
    right_to_left: flow.writingMode === "vertical-rl" || (flow.direction === "rtl" && style.direction === "rtl"),
    allow: context.allow,
  });
  context.items = [...context.items, found.items.length - 1];
}
