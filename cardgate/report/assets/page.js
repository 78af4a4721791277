// The page's head, its filters, and which view is shown.

const filters = byId("filters");
const checkOf = (remark) => (remark.advice ? `advice:${remark.check}` : remark.check);

function headline(total, { fail, unverified }) {
  const share = (count) => `${count.toLocaleString("en")} of ${counted(total, "card")}`;
  if (project.outOfDate) return "The last run did not finish";
  if (fail) return `${share(fail)} ${fail === 1 ? "needs" : "need"} a fix`;
  if (unverified) return `${share(unverified)} could not be verified`;
  return total > 1 ? `All ${counted(total, "card")} passed` : total ? "The card passed" : "No cards yet";
}

function listChecks(cards) {
  const remarks = cards.flatMap((card) => [...new Map(card.remarks.map((remark) => [checkOf(remark), remark])).values()]);
  const checks = [...groupBy(remarks, checkOf)].sort(([, a], [, b]) => b.length - a.length);
  const group = (label, advice) => {
    const options = checks.filter(([, [first]]) => first.advice === advice).map(([value, found]) => html("option", { value }, `${found[0].title} (${found.length})`));
    return options.length > 0 && html("optgroup", { label }, options);
  };
  const absent = chosen("check") && !checks.some(([value]) => value === chosen("check"));
  fill(filters.elements.check, html("option", { value: "" }, "Any check"), absent && html("option", { value: chosen("check") }, `${chosen("check")} (0)`), group("Faults", false), group("Advice", true));
}

function showProject() {
  const cards = [...project.posts.values()].flat();
  const counts = { "": cards.length, fail: 0, unverified: 0, pass: 0 };
  for (const card of cards) counts[card.verdict] += 1;
  fill(byId("headline"), headline(cards.length, counts));
  document.title = `${byId("headline").textContent} · cardgate`;
  fill(byId("tally"), Object.keys(VERDICTS).filter((verdict) => counts[verdict] && !project.outOfDate).map((verdict) => {
    const part = html("span", { class: verdict });
    part.style.flexGrow = counts[verdict];
    return part;
  }));
  fill(byId("notes"), project.notes.map((note) => banner("advice", "", note)));
  for (const input of filters.elements.verdict) fill(input.parentNode.lastChild, counts[input.value].toLocaleString("en"));
  listChecks(cards);
  byId("dates").hidden = !cards.some((card) => card.date) && !chosen("from") && !chosen("to");
  drawWeekInBrief();
  followAddress();
}

function showView() {
  const [view, verdict, search, check, from, to] = ["view", "verdict", "search", "check", "from", "to"].map((name) => {
    if (filters.elements[name].value !== chosen(name)) filters.elements[name].value = chosen(name);
    return filters.elements[name].value;
  });
  const words = folded(search).split(/\s+/).filter(Boolean);
  const hasWords = (text) => words.every((word) => text.includes(word));
  document.body.dataset.view = view;
  byId("gallery").hidden = Boolean(view);
  byId("calendar").hidden = !view;
  if (view) drawCalendar((post) => hasWords(folded(post)) || project.posts.get(post)?.some((card) => hasWords(searchText(card))));
  drawGallery((card) => view ||
    (!verdict || card.verdict === verdict) &&
    (!check || card.remarks.some((remark) => checkOf(remark) === check)) &&
    (!from || card.date >= from) &&
    (!to || (card.date && card.date <= to)) &&
    hasWords(searchText(card)));
}

function showProblem(tone, lead, problem) {
  for (const place of document.querySelectorAll(".problem")) {
    const message = problem && banner(tone, lead, problem);
    if (place.textContent !== (message ? message.textContent : "")) fill(place, message);
  }
}

fill(byId("verdicts"), Object.entries({ "": "All", ...VERDICTS }).map(([value, name]) =>
  html("label", {}, html("input", { type: "radio", name: "verdict", value, checked: !value }), `${name} `, html("span", { class: "muted" }))));
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", ({ target }) => {
  gallery.limit = CARDS_A_STEP;
  choose({ [target.name]: target.value });
});
addEventListener("address", () => {
  showView();
  followCard();
  followPost();
  const lost = project.whole && !dialog.open && !feed.open && (named("card") ?? named("post"));
  if (lost || dialog.open || feed.open) fill(byId("lost"), lost && banner("unverified", "", `There is no "${lost}" here. It has been renamed or removed since that link was made.`));
});
