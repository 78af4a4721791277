// Each picture: where it is, whether it drew anything, and how far it was stretched.

const PICTURE_TAGS = new Set(["img", "image", "canvas", "video", "svg", "embed", "object"]);
const CSS_URL = /url\("((?:[^"\\]|\\.)*)"\)/g;
const VECTOR = /\.svg\b|^data:image\/svg/i;
const BRAND_LOGO = /\/_brand\/logo/; // as config/brand_files.py serves it
const LOGO_CELLS = 200; // along its longer side

function notePictures(element, style, context, found) {
  const tag = element.localName;
  const add = (url, more) => {
    const box = boxIn(context.view, element.getBoundingClientRect());
    const floating = context.displaced || context.ariaHidden;
    const isLogo = (BRAND_LOGO.test(url) || element.hasAttribute("data-logo")) && !context.ariaHidden;
    const logo = isLogo ? logoShape(element, style) : undefined;
    found.pictures.push({ element: nameOf(element), box, url, floating, logo, footer: context.footer, allow: context.allow, ...more });
    if (context.alpha >= 0.5 && !context.blurred) found.solids.push({ element, context });
  };
  const broken = (url, reason) => found.brokenPictures.push({ kind: "image", url, reason });
  if (PICTURE_TAGS.has(tag) && !element.ownerSVGElement === (tag !== "image") && context.alpha > 0) {
    const url = element.currentSrc ?? element.src ?? element.data ?? (element.href ? URL.parse(element.href.baseVal, element.baseURI)?.href : "") ?? "";
    add(url, { described: tag === "img" ? Boolean(element.alt) : !context.ariaHidden, ...(tag === "img" && imageScale(element, style, context)) });
    if (tag === "img" && !element.naturalWidth) found.doubtfulImages.push(element);
    if (hasCollapsed(element)) broken(url || nameOf(element), "It has no size of its own, and has collapsed to nothing. Give it a width.");
  }
  if (tag === "use" && context.alpha > 0 && !isDrawn(element) && isDrawn(element.ownerSVGElement.getBoundingClientRect())) {
    broken(element.href.baseVal, `<use> found nothing to draw in ${nameOf(element.ownerSVGElement)}. Correct its href.`);
  }
  for (const [, url] of `${style.backgroundImage} ${style.maskImage}`.matchAll(CSS_URL)) {
    const alone = style.backgroundImage.endsWith(`url("${url}")`);
    add(url.replace(/\\(.)/g, "$1"), { background: true, ...(alone && backgroundScale(element, style, context, url)) });
  }
}

// Where it is opaque. With no cells, all of its box counts.
function logoShape(image, style) {
  const { clientWidth, clientHeight, naturalWidth, naturalHeight } = image;
  const shrink = Math.min(1, LOGO_CELLS / Math.max(clientWidth, clientHeight));
  const [columns, rows] = [clientWidth, clientHeight].map((side) => Math.round(side * shrink));
  const whole = { columns: 0, cells: "" };
  if (!naturalWidth || !columns || !rows || !/fill|contain/.test(style.objectFit)) return whole;
  const pen = new OffscreenCanvas(columns, rows).getContext("2d", { willReadFrequently: true });
  const scale = Math.min(columns / naturalWidth, rows / naturalHeight);
  const [width, height] = style.objectFit === "fill" ? [columns, rows] : [naturalWidth * scale, naturalHeight * scale];
  const [across, down] = style.objectPosition.split(" ").map((place) => (place.endsWith("%") ? parseFloat(place) / 100 : 0));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(image, (columns - width) * across, (rows - height) * down, width, height);
  try {
    const alphas = pen.getImageData(0, 0, columns, rows).data.filter((_, index) => index % 4 === 3);
    return { columns, cells: Array.from(alphas, (alpha) => (alpha > 127 ? "1" : alpha > 8 ? "." : "0")).join("") };
  } catch {
    return whole; // it is from another origin
  }
}

function isDrawn(thing) {
  const { width, height } = thing.getBBox?.() ?? thing;
  return width > 0 || height > 0;
}

function hasCollapsed(element) {
  if (!element.matches("img, svg") || (element.clientWidth > 1 && element.clientHeight > 1)) return false;
  if (element.localName === "svg" ? !isDrawn(element) : !VECTOR.test(element.currentSrc)) return false;
  const stated = element.computedStyleMap();
  const isMeant = (side) => stated.get(side).unit === "px" && stated.get(side).value <= 1;
  return !["width", "height", "max-width", "max-height"].some(isMeant) && !(element.clientWidth && element.clientHeight);
}

// Pixels of the image to one of the picture's, across and down. Nothing for a picture that cannot be judged by it.
function scaled([width, height], natural, fit, style, context) {
  if (context.blurred || context.alpha < 0.5 || /pixelated|crisp/.test(style.imageRendering) || !natural.every((side) => side > 4)) return {};
  const both = [width / natural[0], height / natural[1]];
  const even = { cover: Math.max(...both), contain: Math.min(...both) }[fit];
  const [a, b, c, d] = context.matrix;
  const kept = fit === "cover" && width && height ? shareKept([width, height], natural) : 1;
  return { kept, stretch: [(even ?? both[0]) * Math.hypot(a, b), (even ?? both[1]) * Math.hypot(c, d)] };
}

function imageScale(image, style, context) {
  if (VECTOR.test(image.currentSrc) || !/fill|cover|contain/.test(style.objectFit)) return {};
  const inside = (length, ...sides) => sides.reduce((left, side) => left - parseFloat(style[`padding${side}`]), length);
  const size = [inside(image.clientWidth, "Left", "Right"), inside(image.clientHeight, "Top", "Bottom")];
  return scaled(size, [image.naturalWidth, image.naturalHeight], style.objectFit, style, context);
}

function backgroundScale(element, style, context, url) {
  const size = style.backgroundSize.split(", ").at(-1);
  const stated = size.match(/^([\d.]+)(px|%) ([\d.]+)(px|%)$/);
  if (VECTOR.test(url) || style.backgroundClip.includes("text") || !(stated || /cover|contain/.test(size))) return {};
  const { naturalWidth, naturalHeight } = Object.assign(new Image(), { src: url }); // the page has it already
  const { offsetWidth, offsetHeight } = element;
  const length = (number, unit, whole) => (unit === "%" ? (number * whole) / 100 : Number(number));
  const drawn = stated ? [length(stated[1], stated[2], offsetWidth), length(stated[3], stated[4], offsetHeight)] : [offsetWidth, offsetHeight];
  return scaled(drawn, [naturalWidth, naturalHeight], size, style, context);
}

// A vector may have no width of its own, and an inline background never passes through cardgate, so these are loaded again.
async function brokenPictures(found) {
  const inline = new Set(found.pictures.filter((each) => each.background && each.url.startsWith("data:")).map((each) => each.url));
  const sources = [...found.doubtfulImages.map((image) => [image.currentSrc || image.src, nameOf(image)]), ...[...inline].map((src) => [src])];
  // Not decode(), which waits for a frame.
  const tries = await Promise.all(sources.map(([src, name]) => new Promise((done) => {
    const onerror = () => done([{ kind: "image", url: src || name, reason: "It has no picture in it. Check its source." }]);
    Object.assign(new Image(), { onload: () => done([]), onerror, src });
  })));
  return [...tries.flat(), ...found.brokenPictures];
}
