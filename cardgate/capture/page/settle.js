// Brings the card to the frame that gets published.

// All in ms of the page's clock.
const PATIENCE = 30_000;
const PATIENCE_AFTER_A_STEP = 2500; // a message that a click shows may be gone soon after
const STILL_TYPING = 1000; // since the words last changed; until then they are never cut short
const AT_REST = 10_000; // likewise, for words to count as final while timers still run
const STRETCH = 500; // run in one go, before what the timers have asked for is fetched
const PAUSE = 250; // a wait this long ends a stretch

const nextFrame = () => new Promise(native.requestAnimationFrame);

let notes; // what settling learned about this document, for the survey

const changes = new MutationObserver(() => {
  notes.unpainted = true;
  clock.mutatedAt = clock.now;
});

// Runs the next stretch of the card's timers. Says whether there is more to wait for.
async function runScripts(roots) {
  if (window.cardReady?.then) {
    const promise = window.cardReady;
    window.cardReady = false;
    promise.then(null, (reason) => activity.errors.push({ message: String(reason) })).then(() => (window.cardReady = true));
  }
  const insists = () => window.cardReady === false && !activity.errors.length;
  const isDue = (timer) => timer && window.cardReady !== true && !activity.pending.size && (insists() || timer.at <= patience());
  const waits = () => insists() || (activity.pending.size > 0 && window.cardReady !== true);
  // Observers and the events of animations come with a real frame.
  if (notes.unpainted || (!isDue(nextTimer()) && (waits() || notes.ranSinceFrame))) {
    notes.unpainted = notes.ranSinceFrame = false;
    await nextFrame();
    if (endAnimations(roots)) notes.unpainted = true;
    if (notes.unpainted && ++notes.restless < 20) return true;
  }
  if (clock.timers.size) noteWords(roots);
  const start = clock.now;
  let timer = nextTimer();
  if (!isDue(timer)) return waits();
  do {
    await fire(timer);
    timer = nextTimer();
  } while (isDue(timer) && timer.at < start + STRETCH && timer.at < clock.now + PAUSE);
  Object.assign(notes, { ranSinceFrame: true, restless: 0, stretchStart: start });
  return true;
}

const patience = () => Math.min(notes.since + PATIENCE, Math.max(notes.since + notes.patience, notes.wordsAt + STILL_TYPING));

// A clock or a countdown, whose digits follow the date, is as final as it will ever be.
function noteWords(roots) {
  const shown = roots.flatMap(textNodesIn).filter((node) => node.parentElement && isShown(node.parentElement));
  const words = shown.map((node) => node.data).join("").replace(/[^\p{L}\p{N}]/gu, "");
  const compared = (text) => (clock.dateReadAt > notes.stretchStart ? text.replace(/\p{N}/gu, "") : text);
  if (notes.words !== undefined && compared(words) !== compared(notes.words)) notes.wordsAt = clock.now;
  notes.words = words;
}

const isUnfinished = () => clock.timers.size > 0 && window.cardReady !== true && notes.wordsAt > notes.since + PATIENCE - AT_REST;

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
  // The empty frame of an <object> that fails is removed, and would never say that it is ready.
  const lasting = documents.filter((each) => each === document || each.fonts.size);
  await Promise.all([...lasting.map((each) => each.fonts.ready), ...images.map(loaded)]);
}

// The capture decodes what it paints, so decode() would only do that work twice.
function loaded(image) {
  return image.complete || new Promise((done) => ["load", "error"].forEach((type) => image.addEventListener(type, done)));
}

// Says whether it should be called again, once the page has what it has asked for.
async function settle({ scripted, stepped }) {
  if (notes?.root !== document.documentElement) {
    notes = {
      root: document.documentElement, fits: [], animated: new WeakSet(), settled: true,
      since: 0, patience: PATIENCE, wordsAt: -Infinity, stretchStart: 0, unpainted: true, restless: 0,
    };
    if (scripted) changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  }
  if (stepped) Object.assign(notes, { since: clock.now, patience: PATIENCE_AFTER_A_STEP, unpainted: true, restless: 0 });
  const roots = allRoots();
  await loadEverything(roots);
  if (endAnimations(roots)) notes.unpainted = true;
  return scripted && runScripts(roots);
}

// Exact only where it is over the limit.
function charactersIn(card, most) {
  const nodes = card ? allRoots(card).flatMap(textNodesIn) : [];
  const count = (some) => some.reduce((sum, node) => sum + node.data.trim().replace(/\s+/g, " ").length, 0);
  const all = nodes.reduce((sum, node) => sum + node.length, 0);
  return all <= most ? all : count(nodes.filter((node) => node.parentElement?.checkVisibility()));
}

// The last step before the picture: nothing changes after it.
function freeze({ selector, match, shrinking, mostCharacters }) {
  activity.frozen = true;
  changes.disconnect();
  if (clock.timers.size || activity.pending.size) notes.settled = false;
  const roots = allRoots();
  tellShapes(roots);
  selectAll(roots, "[data-fit]").forEach(shrinkToFit);
  if (shrinking) shrinkBy(shrinking);
  limitCrops(roots);
  endAnimations(roots);
  const matches = selector ? [...document.querySelectorAll(selector)] : [];
  notes.card = selector ? matches[match] : document.documentElement;
  if (selector) notes.card?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  const rect = selector && notes.card?.checkVisibility() ? notes.card.getBoundingClientRect() : null;
  return {
    characters: charactersIn(notes.card, mostCharacters), matches: matches.length, settled: notes.settled,
    rect: rect && [rect.left, rect.top, rect.width, rect.height],
  };
}
