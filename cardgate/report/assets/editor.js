// The panel in which a field's words are changed, measured for room, and saved.

const editor = { post: null, card: null, slots: new Map(), version: "", savable: false, rooms: new Map() };
const fieldList = html("select", { "aria-label": "Field", input: showField });
const wordsBox = html("textarea", { "aria-label": "Words to try", rows: 3, dir: "auto", input: onTyping });
const lengthNote = html("span", { id: "room", class: "muted" });
const placeNote = html("span", { class: "muted" });
const saveNote = html("div", { role: "alert" });
const saveButton = html("button", { type: "button", class: "main", click: saveWords }, "Save");
const copyButton = html("button", { type: "button", click: copyWords }, "Copy");
const resetButton = html("button", { type: "button", click: resetWords }, "Reset");
const editorPanel = html("details", { id: "trial", hidden: true, open: innerWidth > 800 },
  html("summary", {}, "Try other words", trialState),
  html("div", { class: "row" }, fieldList, lengthNote),
  wordsBox,
  html("div", { class: "row" }, placeNote, resetButton, copyButton, saveButton),
  saveNote);
dialog.querySelector(".side").append(editorPanel);

const textsIn = ({ slides }) => new Map(slides.flat().map((slot) => [slot.id, slot.text]));
const chosenSlot = () => editor.slots.get(fieldList.value);

function showField() {
  const slot = chosenSlot();
  const words = editsOf(editor.post).get(slot?.id) ?? slot?.text ?? "";
  if (wordsBox.value !== words) wordsBox.value = words;
  fill(placeNote, slot && (editor.savable ? slot.place : `Copy the words into ${slot.place}.`));
  showLength();
  if (slot) askForRoom(slot);
}

// A field's room is found once for each wording of the others.
const roomKey = (slot) => JSON.stringify([editor.card, slot.id, [...editsOf(editor.post)].filter(([id]) => id !== slot.id)]);

async function askForRoom(slot) {
  const [key, { rooms }] = [roomKey(slot), editor];
  if (rooms.has(key)) return;
  rooms.set(key, null);
  rooms.set(key, await call("room", { ...wordingOf(editor.post), slide: slot.slide, field: slot.field }).catch(() => null));
  showLength();
}

function showLength() {
  const length = [...wordsBox.value].length;
  const most = chosenSlot() && editor.rooms.get(roomKey(chosenSlot()));
  const room = most && (most >= length ? `room for about ${most - length} more` : `about ${length - most} too many`);
  fill(lengthNote, joined(counted(length, "character"), room));
  fill(copyButton, "Copy");
  saveButton.disabled = resetButton.disabled = !editsOf(editor.post).size;
}

function onTyping() {
  const slot = chosenSlot();
  if (wordsBox.value === slot.text) editsOf(editor.post).delete(slot.id);
  else editsOf(editor.post).set(slot.id, wordsBox.value);
  fill(saveNote);
  showLength();
  wordsChanged();
}

async function copyWords() {
  wordsBox.select();
  await navigator.clipboard.writeText(wordsBox.value);
  fill(copyButton, "Copied");
}

function resetWords() {
  editsOf(editor.post).clear();
  showField();
  wordsChanged();
  wordsBox.focus();
}

async function saveWords() {
  const { post, version } = editor;
  const wording = wordingOf(post);
  saveButton.disabled = true;
  try {
    // The trial stays in view until the run that this starts has replaced it.
    const saved = await call("save", { ...wording, version });
    if (editor.post === post) Object.assign(editor, { version: saved.version, texts: textsIn(saved) });
    for (const [id, text] of Object.entries(wording.words)) if (editsOf(post).get(id) === text) editsOf(post).delete(id);
    fill(saveNote, banner("pass", "Saved.", ""));
  } catch (error) {
    fill(saveNote, banner("fail", "", error.message));
    await openPost();
  }
}

function listFields(slides, card) {
  // A post that could not be rendered has one card, which stands for all of its slides. So does a page of slides.
  const all = slides.length > 1 && (!card.viewport || card.remarks.some(({ field }) => field.startsWith("slides[")));
  const numbers = all ? slides.map((_, index) => index + 1) : [Math.min(card.slide, slides.length)];
  const slots = numbers.flatMap((slide) => (slides[slide - 1] ?? []).map((slot) => ({ ...slot, slide, name: all ? `slides[${slide}].${slot.field}` : slot.field })));
  const blamed = faultsOf(card).flatMap(({ field, sentence }) => [field, field.replace(/\[\d+\]$/, ""), sentence.match(/the \w+ "(.*?)" is/)?.[1]]);
  editor.slots = new Map(slots.map((slot) => [slot.name, slot]));
  const stays = editor.card === card.id && fieldList.value;
  const name = [stays, ...blamed, slots.find((slot) => slot.text)?.name].find((each) => editor.slots.has(each));
  fill(fieldList, slots.map((slot) => html("option", { value: slot.name, selected: slot.name === name }, slot.name)));
}

async function openPost() {
  const { card } = viewer;
  if (!card) return;
  const opened = await call("open", { post: card.post }).catch(() => null);
  if (!opened || viewer.card?.id !== card.id) return;
  // What has been saved in a field replaces what was being tried there.
  const texts = textsIn(opened);
  const edits = editsOf(card.post);
  for (const [id, before] of editor.post === card.post ? editor.texts : []) if (texts.size && texts.get(id) !== before) edits.delete(id);
  if (editor.post !== card.post || opened.problem) fill(saveNote, opened.problem && banner("unverified", "", opened.problem));
  if (editor.version !== opened.version || editor.stamp !== card.stamp) editor.rooms = new Map();
  listFields(opened.slides, card);
  Object.assign(editor, { post: card.post, card: card.id, stamp: card.stamp, texts, version: opened.version, savable: opened.savable });
  editorPanel.hidden = !texts.size && !opened.problem;
  wordsBox.disabled = !texts.size;
  saveButton.hidden = !opened.savable;
  copyButton.hidden = opened.savable;
  showField();
  wordsChanged();
}

dialog.addEventListener("card", () => {
  if (editor.card !== viewer.card.id) wordsBox.disabled = true; // until it holds this card's words
  if (editor.post !== viewer.card.post) editorPanel.hidden = true;
  if (viewer.drafts.length) showVerdict();
  openPost();
});
