// Brings the card to the frame that gets published.

const SCRIPT_PATIENCE = 3000; // ms for scripts that draw without saying when they are done
const STILL_TYPING = 600; // ms since the words last changed; until then they are never cut short

const nextFrame = () => new Promise(native.requestAnimationFrame);

let notes; // what settling learned about this document, for the survey

async function waitForScripts() {
  const start = performance.now();
  let [words, changed] = ["", start];
  for (;;) {
    await nextFrame();
    if (words !== (words = document.documentElement.textContent)) changed = performance.now();
    if (window.cardReady?.then) {
      const reject = (reason) => activity.errors.push({ message: String(reason) });
      await window.cardReady.then(null, reject);
      window.cardReady = true;
    }
    if (window.cardReady === false && !activity.errors.length) continue;
    if (!activity.pending.size) return;
    if (window.cardReady === true || (performance.now() - start > SCRIPT_PATIENCE && performance.now() - changed > STILL_TYPING)) {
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

// A late "optional" font is dropped in silence, and only a new rule brings it back.
function insistOnFonts(sheet) {
  eachRule(sheet, (rule, index, holder) => {
    if (rule.type !== CSSRule.FONT_FACE_RULE || !/font-display: (optional|fallback)/.test(rule.cssText)) return;
    holder.deleteRule(index);
    holder.insertRule(rule.cssText.replace(/font-display: \w+/, "font-display: swap"), index);
  });
}

async function loadEverything(roots) {
  const documents = roots.filter((root) => root.fonts);
  const images = selectAll(roots, "img");
  for (const image of images) if (image.loading === "lazy") image.loading = "eager";
  for (const each of documents) {
    if (each.fonts.size) [...each.styleSheets].forEach(insistOnFonts);
    each.documentElement?.getBoundingClientRect(); // layout starts font loads
  }
  await Promise.all([...documents.map((each) => each.fonts.ready), ...images.map(loaded)]);
}

// The capture decodes what it paints, so decode() would only do that work twice.
function loaded(image) {
  return image.complete || new Promise((done) => ["load", "error"].forEach((type) => image.addEventListener(type, done)));
}

async function settle({ scripted }) {
  if (notes?.root !== document.documentElement) {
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
  const matches = selector ? [...document.querySelectorAll(selector)] : [];
  notes.card = selector ? matches[match] : document.documentElement;
  if (selector) notes.card?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  const rect = selector && notes.card?.checkVisibility() ? notes.card.getBoundingClientRect() : null;
  return { matches: matches.length, rect: rect && [rect.left, rect.top, rect.width, rect.height] };
}
