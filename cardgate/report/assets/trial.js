// Other words in a field, sent through the real gate. Nothing is saved.

const TYPING_PAUSE = 120; // ms

const trial = { own: new Map(), edits: new Map(), card: null, turn: 0, timer: 0, busy: false };
const trialField = html("select", { "aria-label": "Field", input: showField });
const trialText = html("textarea", { "aria-label": "Words to try", rows: 3, dir: "auto", input: onTyping });
const trialLength = html("span", { class: "muted" });
const trialState = html("span", { role: "status" });
const trialCopy = html("button", { type: "button", click: copyWords }, "Copy");
const trialReset = html("button", { type: "button", click: resetTrial }, "Reset");
const trialPanel = html("details", { id: "trial", hidden: true, open: innerWidth > 800 },
  html("summary", {}, "Try other words", trialState),
  html("div", { class: "row" }, trialField, trialLength, trialCopy, trialReset),
  trialText,
  muted("No file changes. When it passes, copy the words into your file."));
dialog.querySelector(".side").append(trialPanel);

function showField() {
  trialText.value = trial.edits.get(trialField.value) ?? trial.own.get(trialField.value) ?? "";
  showLength();
}

function showLength() {
  const [now, before] = [trialText.value, trial.own.get(trialField.value) ?? ""].map((text) => [...text].length);
  fill(trialLength, counted(now, "character"), now !== before && ` (${now > before ? "+" : "−"}${Math.abs(now - before)})`);
  fill(trialCopy, "Copy");
  trialReset.disabled = !trial.edits.size;
}

async function copyWords() {
  trialText.select();
  await navigator.clipboard.writeText(trialText.value);
  fill(trialCopy, "Copied");
}

function onTyping() {
  if (trialText.value === trial.own.get(trialField.value)) trial.edits.delete(trialField.value);
  else trial.edits.set(trialField.value, trialText.value);
  showLength();
  wordsChanged();
}

function resetTrial() {
  trial.edits.clear();
  showField();
  wordsChanged();
  trialText.focus();
}

function wordsChanged() {
  trial.turn += 1;
  clearTimeout(trial.timer);
  fill(trialState, trial.edits.size > 0 && html("span", { class: "pill advice" }, "Checking…"));
  if (trial.edits.size) trial.timer = setTimeout(tryWords, TYPING_PAUSE);
  else if (viewer.draft) {
    viewer.draft = null;
    drawCard();
  }
}

// One trial at a time, and an answer to words that have since changed is never shown.
async function tryWords() {
  if (trial.busy || !trial.edits.size || !viewer.card) return;
  const { turn } = trial;
  const { id, post, slide } = viewer.card;
  const isCurrent = () => turn === trial.turn && viewer.card?.id === id;
  trial.busy = true;
  try {
    const cards = postsIn(await call("try", { post, slide, words: Object.fromEntries(trial.edits) })).get(post);
    const draft = cards.find((card) => card.id === id) ?? cards[0];
    await preload(draft);
    if (!isCurrent()) return;
    viewer.draft = draft;
    drawCard();
    const others = cards.filter((card) => card !== draft && card.verdict !== "pass").length;
    fill(trialState, pill(draft.verdict), others > 0 && html("span", { class: "pill fail" }, `${counted(others, "other card")} of the post not passing`));
  } catch (error) {
    if (isCurrent()) fill(trialState, html("span", { class: "muted" }, ` ${error.message}`));
  } finally {
    trial.busy = false;
    if (turn !== trial.turn) tryWords();
  }
}

dialog.addEventListener("card", async () => {
  const { card } = viewer;
  const same = trial.card === card.id;
  trial.card = card.id;
  if (!same) {
    trial.edits.clear();
    trialPanel.hidden = true;
  }
  wordsChanged();
  const own = new Map(Object.entries(await call("open", { post: card.post, slide: card.slide }).catch(() => ({}))));
  if (viewer.card?.id !== card.id) return;
  // What has been saved in a field replaces what was being tried there.
  for (const name of trial.edits.keys()) if (own.get(name) !== trial.own.get(name)) trial.edits.delete(name);
  trial.own = own;
  const blamed = faultsOf(card).flatMap(({ field }) => [field, field.replace(/\[\d+\]$/, "")]);
  const chosen = [same && trialField.value, ...blamed].find((name) => own.has(name));
  fill(trialField, [...own.keys()].map((name) => html("option", { value: name, selected: name === chosen }, name)));
  trialPanel.hidden = !own.size;
  showField();
  wordsChanged();
});
