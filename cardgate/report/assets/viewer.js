// One card, large. The address says which, so a link and the Back button both work.
// The dialog fires "card" when another card opens or the open one changes.

const dialog = byId("viewer");
const viewer = { card: null, drafts: [], mended: "", on: new Set(["faults", "lost"]), walk: [], opener: null };

const SWITCHES = [
  ...LAYERS,
  { id: "phone", name: "Phone size", has: () => true, legend: () => "As it looks in a feed, 390 px wide." },
];

// The open post's cards, with the words that are being tried if there are any.
const shownCards = () => (viewer.drafts.length ? viewer.drafts : project.posts.get(viewer.card.post) ?? []);
const shownCard = () =>
  viewer.drafts.find((card) => card.id === viewer.card.id) ?? viewer.drafts.find((card) => card.slide === viewer.card.slide) ?? viewer.drafts[0] ?? viewer.card;
const isOn = (each) => viewer.on.has(each.id) && shownCard().image && each.has(shownCard());

const phoneView = (card) =>
  html("div", { class: "phone", tabindex: 0, role: "group", "aria-label": "At phone size" },
    html("p", {}, html("strong", {}, card.post)),
    html("img", { src: urlOf(card, card.image), alt: card.alt || `The card ${card.id}` }),
    html("p", { dir: "auto" }, card.caption));

function drawPicture() {
  const card = shownCard();
  const phone = isOn(SWITCHES.at(-1));
  const picture = () => (phone ? phoneView(card) : wholeFigure(card, LAYERS.filter(isOn)));
  fill(byId("stage"), card.image ? picture() : muted("There is no picture of this card."));
  SWITCHES.forEach((each, at) => {
    const button = byId("layers").children[at];
    button.disabled = !card.image || !each.has(card);
    button.setAttribute("aria-pressed", Boolean(isOn(each)));
  });
  const explained = phone ? SWITCHES.slice(-1) : LAYERS.filter(isOn);
  fill(byId("legend"), explained.map((each) => each.legend?.(card) ?? "").join(" ").trim());
  fill(byId("findings"), viewer.mended && banner("pass", "", viewer.mended), findingSections(card, shownCards(), LAYERS.filter(isOn)));
}

function drawCard() {
  const card = shownCard();
  const slides = shownCards().filter((other) => other.viewport === card.viewport).length;
  fill(byId("heading"),
    html("h2", { id: "name", dir: "auto" }, card.post),
    pill(card.verdict),
    viewer.drafts.length > 0 && html("span", { class: "pill advice" }, "Trial, not saved"),
    muted(joined(slides > 1 && `Slide ${card.slide} of ${slides}`, card.viewport, card.date)),
    project.outlooks.has(card.post) && html("a", { class: "muted", href: linkToPost(card.post) }, "See the post"));
  drawPicture();
  fill(byId("facts"), factSections(card, byId("checks")?.open));
}

function flip(each) {
  if (!viewer.on.delete(each.id)) viewer.on.add(each.id);
  if (each.id !== "phone") viewer.on.delete("phone");
  drawPicture();
}

// While its file has a mistake, a post has no cards but one, which goes by the post's id or the file's name.
function wantedCard(id) {
  if (id === null) return null;
  const cards = [...project.posts.values()].flat();
  const before = viewer.card ?? {};
  const [, post = id, slide = null] = id.match(/^(.*)(\/\d+@)[^/]*$/s) ?? [];
  return (
    cards.find((card) => card.id === id) ??
    cards.find((card) => card.id.startsWith(post + slide)) ??
    cards.find((card) => card.post === post && (!slide || !card.viewport || before.post === post)) ??
    cards.find((card) => card.source === before.source && (!card.viewport || !before.viewport)) ??
    cards.find((card) => !slide && card.source.replace(/^.*\/|\.\w+$/g, "") === id)
  );
}

function followCard() {
  const id = named("card");
  const [card, before] = [wantedCard(id), viewer.card];
  const outlook = JSON.stringify(project.outlooks.get(card?.post));
  if (card === before && outlook === viewer.outlook) return;
  viewer.outlook = outlook;
  viewer.card = card;
  if (!card) return dialog.close();
  const same = card.id === before?.id && card.stamp === before.stamp;
  if (card.post !== before?.post) viewer.drafts = [];
  viewer.mended = !before && card.viewport && !id.includes("@") ? `This link was to a mistake in "${id}", which has since been mended.` : "";
  // The order is fixed on opening, or a card would lose its place as soon as it was fixed.
  if (!dialog.open || !viewer.walk.includes(card.id)) viewer.walk = gallery.matching.flat().map((each) => each.id);
  const at = viewer.walk.indexOf(card.id);
  byId("previous").disabled = at <= 0;
  byId("next").disabled = at === viewer.walk.length - 1;
  viewer.opener = card.id;
  drawCard();
  if (!dialog.open) dialog.showModal();
  if (card.id !== before?.id) for (const pane of dialog.querySelectorAll(".panes, #reading")) pane.scrollTop = 0;
  if (!same) dialog.dispatchEvent(new Event("card"));
}

function walk(by) {
  const id = viewer.walk[viewer.walk.indexOf(viewer.card.id) + by];
  if (id !== undefined) goTo(linkTo({ id }));
}

fill(byId("layers"), SWITCHES.map((each, at) =>
  html("button", { type: "button", title: `Key ${at + 1}`, "aria-keyshortcuts": at + 1, click: () => flip(each) }, each.name)));
byId("previous").addEventListener("click", () => walk(-1));
byId("next").addEventListener("click", () => walk(1));
byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  viewer.card = null;
  leave("card");
  byId("posts").querySelector(`[data-card="${CSS.escape(viewer.opener)}"]`)?.focus();
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=radio]), textarea, select")) return;
  if (!dialog.open && !feed.open && event.key === "/") filters.elements.search.focus();
  else if (dialog.open && event.key === "ArrowLeft") walk(-1);
  else if (dialog.open && event.key === "ArrowRight") walk(1);
  else if (dialog.open && /^[1-9]$/.test(event.key)) byId("layers").children[event.key - 1]?.click();
  else return;
  event.preventDefault();
});
