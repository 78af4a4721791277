// Brings the card to the frame that gets published.

const SCRIPT_PATIENCE = 3000; // ms for scripts that draw without saying when they are done
const FIT_SLACK = 0.3; // em: tight leading lets a line's box, though not its ink, stand out of the element

const nextFrame = () => new Promise(native.requestAnimationFrame);

let notes; // what settling learned about this document, for the survey

async function waitForScripts() {
  const start = performance.now();
  for (;;) {
    await nextFrame();
    if (window.cardReady?.then) {
      const reject = (reason) => activity.errors.push({ message: String(reason) });
      await window.cardReady.then(null, reject);
      window.cardReady = true;
    }
    if (window.cardReady === false && !activity.errors.length) continue;
    if (!activity.pending.size) return;
    if (window.cardReady === true || performance.now() - start > SCRIPT_PATIENCE) {
      notes.settled = false;
      activity.pending.clear();
      return;
    }
  }
}

function endAnimations(roots) {
  let changed = false;
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    const { effect } = animation;
    if (animation.playState !== "running" || !effect?.target) continue;
    changed = true;
    notes.animated.add(effect.target);
    const timing = effect.getComputedTiming();
    if (Number.isFinite(timing.endTime) && animation.playbackRate) {
      animation.finish();
      continue;
    }
    // An endless one has no last frame: rest without it, unless it is all that makes its element show.
    notes.settled = false;
    animation.cancel();
    if (styleOf(effect.target, effect.pseudoElement).opacity === "0" && typeof timing.duration === "number") {
      animation.pause();
      animation.currentTime = timing.delay + timing.duration / 2;
    }
  }
  for (const svg of selectAll(roots, "svg:has(animate, animateTransform, animateMotion, set)")) {
    svg.pauseAnimations();
    svg.setCurrentTime(3600);
  }
  return changed;
}

async function loadEverything(roots) {
  const documents = roots.filter((root) => root.fonts);
  const images = selectAll(roots, "img");
  for (const image of images) if (image.loading === "lazy") image.loading = "eager";
  for (const each of documents) {
    // A late "optional" font would be dropped in silence.
    for (const face of each.fonts) if (face.display === "optional" || face.display === "fallback") face.display = "swap";
    each.documentElement?.getBoundingClientRect(); // layout starts font loads
  }
  await Promise.all([...documents.map((each) => each.fonts.ready), ...images.map(loaded)]);
}

// The capture decodes what it paints, so decode() would only do that work twice.
function loaded(image) {
  return image.complete || new Promise((done) => ["load", "error"].forEach((type) => image.addEventListener(type, done)));
}

// How many characters must go for the rest to fit, found by trying: from a word that is too wide, else from the end.
function excessOf(element, overflow) {
  const walker = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const wide = element.scrollWidth > element.clientWidth + 1;
  let longest = { text: "" };
  while (walker.nextNode()) {
    for (const part of walker.currentNode.data.matchAll(wide ? /\S+/g : /\S[^]*/g)) {
      if (part[0].length > longest.text.length) longest = { node: walker.currentNode, text: part[0], start: part.index };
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
    if (size !== start) element.style.setProperty("font-size", `${size}px`, "important");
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

async function settle({ scripted }) {
  if (notes?.root !== document.documentElement) {
    if (notes && !scripted) removeStencil(); // a reused document still has the last card's
    notes = { root: document.documentElement, fits: [], animated: new WeakSet(), settled: true };
  }
  let roots = allRoots();
  await loadEverything(roots);
  // The end of one animation may start the next.
  for (let round = 0; round < 20; round++) {
    const changed = endAnimations(roots);
    if (!scripted) break;
    await waitForScripts();
    roots = allRoots();
    await loadEverything(roots);
    const running = roots.some((root) => root.getAnimations().some((each) => each.playState === "running"));
    if (!changed && !running && !activity.pending.size) break;
    if (!notes.settled && activity.pending.size) break;
  }
}

// The last step before the picture: nothing changes after it.
function freeze({ selector, match }) {
  activity.frozen = true;
  const roots = allRoots();
  selectAll(roots, "[data-fit]").forEach(shrinkToFit);
  endAnimations(roots);
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  const matches = selector ? [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility()) : [];
  notes.card = selector ? matches[match] : document.documentElement;
  const rect = selector && notes.card ? notes.card.getBoundingClientRect() : null;
  return { matches: matches.length, rect: rect && [rect.left, rect.top, rect.width, rect.height] };
}
