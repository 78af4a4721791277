// Other words for the open post, sent through the real gate. They stay with their post until saved or reset.

const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");

const trial = { turn: 0, busy: false, editsByPost: new Map() };
const trialState = html("span", { role: "status" });

// By slot, as `Slot` in decks/editing names them.
function editsOf(post) {
  if (!trial.editsByPost.has(post)) trial.editsByPost.set(post, new Map());
  return trial.editsByPost.get(post);
}

const wordingOf = (post) => ({ post, tab: TAB, words: Object.fromEntries(editsOf(post)) });

function forgetTrial(why) {
  fill(trialState, why && viewer.card && editsOf(viewer.card.post).size > 0 && html("span", { class: "muted" }, ` Not checked. ${why}`));
  if (!viewer.drafts.length) return;
  viewer.drafts = [];
  if (viewer.card) drawCard();
}

function wordsChanged() {
  trial.turn += 1;
  if (!viewer.card || !editsOf(viewer.card.post).size) return forgetTrial();
  fill(trialState, html("span", { class: "pill advice" }, "Checking…"));
  tryWords();
}

function showVerdict() {
  const card = shownCard();
  const others = viewer.drafts.filter((each) => each !== card && each.verdict !== "pass");
  fill(trialState, pill(card.verdict), others.length > 0 && html("span", { class: "pill fail" }, `${counted(others.length, "other card")} of the post not passing`));
}

// One trial at a time, and an answer to words that have since changed is never shown.
async function tryWords() {
  if (trial.busy || !viewer.card || !editsOf(viewer.card.post).size) return;
  const { turn } = trial;
  const { id, post } = viewer.card;
  const isCurrent = () => turn === trial.turn && viewer.card?.post === post;
  trial.busy = true;
  try {
    const cards = postsIn(await call("try", wordingOf(post))).get(post);
    if (isCurrent()) await preload(cards.find((card) => card.id === id) ?? cards[0]);
    if (!isCurrent()) return;
    viewer.drafts = cards;
    drawCard();
    showVerdict();
  } catch (error) {
    if (isCurrent()) forgetTrial(error instanceof TypeError ? "The preview has stopped." : error.message);
  } finally {
    trial.busy = false;
    if (turn !== trial.turn) tryWords();
  }
}
