// The list of posts: worst first, filtered, and built only as far as it is scrolled.

const CARDS_A_STEP = 48;
const MOST_REASONS = 3;

const filters = byId("filters");
const gallery = { posts: new Map(), matching: [], limit: CARDS_A_STEP, nodes: new Map() };

function tile(card, several) {
  const [width, height] = card.pixels ?? [1, 1];
  const faults = faultsOf(card);
  const boxes = faults.flatMap(({ box }) => (box ? outlined(grown(box, width / 100)) : []));
  const picture = card.image
    ? [
        html("img", { loading: "lazy", decoding: "async", alt: "", src: urlOf(card, card.image) }),
        boxes.length > 0 && svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, svg("g", { class: "fault" }, boxes)),
      ]
    : html("span", { class: "muted" }, "No picture");
  const state = html("b", {}, faults[0]?.title ?? VERDICTS[card.verdict]);
  return html("a", { class: `tile ${card.verdict}`, href: linkTo(card), "data-card": card.id, "aria-label": `${card.id}, ${VERDICTS[card.verdict]}` },
    html("span", { class: "thumb", "--ratio": width / height }, picture),
    html("span", { class: "label" }, several && `${card.slide} · `, state, !several && card.viewport && ` · ${card.viewport}`));
}

function postNode(cards, whole) {
  const [{ post, source, date, row, hold }] = cards;
  const several = cards.length > 1;
  const sizes = [...groupBy(cards, (card) => card.viewport)].map(([viewport, slides]) =>
    html("div", { class: "size" },
      several && html("h3", { class: "muted" }, viewport),
      html("ol", {}, slides.map((card) => html("li", {}, tile(card, several))))));
  const reasons = cards.filter((card) => faultsOf(card).length).slice(0, MOST_REASONS).map((card) => {
    const [first, ...rest] = faultsOf(card);
    const where = joined(whole.length > 1 && `Slide ${card.slide}`, several && card.viewport, first.field);
    return html("li", {}, where && html("b", {}, `${where}: `), withCode(first.sentence), rest.length > 0 && html("span", { class: "muted" }, ` +${rest.length} more`));
  });
  const origin = joined(date, row ? `${source} row ${row}` : source);
  return html("article", { class: several ? "post several" : "post" },
    html("header", {}, html("h2", { dir: "auto", title: post }, post), pill(worstOf(whole)), hold && html("span", { class: "pill advice" }, "Held"), html("p", { class: "muted", title: origin }, origin)),
    html("div", { class: "sizes" }, sizes),
    hold && html("p", { class: "why" }, withCode(hold)),
    reasons.length > 0 && html("ul", { class: "why" }, reasons));
}

// A post that has not changed keeps its elements, so an update moves neither focus nor scroll.
function drawPosts() {
  const nodes = new Map();
  let drawn = 0;
  for (const cards of gallery.matching) {
    if (drawn >= gallery.limit) break;
    drawn += cards.length;
    const whole = gallery.posts.get(cards[0].post);
    const key = JSON.stringify([worstOf(whole), cards.map((card) => [card.id, card.base, card.stamp, card.hold])]);
    nodes.set(key, gallery.nodes.get(key) ?? postNode(cards, whole));
  }
  for (const [key, node] of gallery.nodes) if (!nodes.has(key)) node.remove();
  const list = byId("posts");
  [...nodes.values()].forEach((node, at) => list.children[at] === node || list.insertBefore(node, list.children[at]));
  gallery.nodes = nodes;
  byId("more").hidden = nodes.size === gallery.matching.length;
}

function applyFilters() {
  const { verdict, search, check, from, to } = Object.fromEntries(new FormData(filters));
  const words = folded(search).split(/\s+/).filter(Boolean);
  const matches = (card) =>
    (!verdict || card.verdict === verdict) &&
    (!check || card.remarks.some((remark) => remark.check === check)) &&
    (!from || card.date >= from) &&
    (!to || (card.date && card.date <= to)) &&
    words.every((word) => searchText(card).includes(word));
  const byVerdict = groupBy(gallery.posts.values(), worstOf);
  const sorted = Object.keys(VERDICTS).flatMap((each) => byVerdict.get(each) ?? []);
  gallery.matching = sorted.map((cards) => cards.filter(matches)).filter((cards) => cards.length);
  const count = gallery.matching.flat().length;
  const none = gallery.posts.size ? "No card matches. Loosen the filters or the search." : "";
  fill(byId("count"), count ? `${counted(count, "card")} in ${counted(gallery.matching.length, "post")}` : none);
  drawPosts();
}

function headline(total, { fail, unverified }) {
  const share = (count) => `${count.toLocaleString("en")} of ${counted(total, "card")}`;
  if (fail) return `${share(fail)} ${fail === 1 ? "needs" : "need"} a fix`;
  if (unverified) return `${share(unverified)} could not be verified`;
  return total > 1 ? `All ${counted(total, "card")} passed` : total ? "The card passed" : "No cards yet";
}

function showPosts(posts, notes) {
  gallery.posts = posts;
  const cards = [...posts.values()].flat();
  const counts = { "": cards.length, fail: 0, unverified: 0, pass: 0 };
  for (const card of cards) counts[card.verdict] += 1;
  fill(byId("headline"), headline(cards.length, counts));
  document.title = `${byId("headline").textContent} · cardgate`;
  fill(byId("tally"), Object.keys(VERDICTS).filter((verdict) => counts[verdict]).map((verdict) => {
    const part = html("span", { class: verdict });
    part.style.flexGrow = counts[verdict];
    return part;
  }));
  fill(byId("notes"), notes.map((note) => banner("advice", "", note)));
  for (const input of filters.elements.verdict) fill(input.parentNode.lastChild, counts[input.value].toLocaleString("en"));
  listChecks(cards);
  byId("dates").hidden = !cards.some((card) => card.date) && !filters.elements.from.value && !filters.elements.to.value;
  applyFilters();
}

function listChecks(cards) {
  const select = filters.elements.check;
  const chosen = select.value;
  const remarks = cards.flatMap((card) => [...new Map(card.remarks.map((remark) => [remark.check, remark])).values()]);
  const checks = [...groupBy(remarks, (remark) => remark.check)].sort(([, a], [, b]) => b.length - a.length);
  const options = checks.map(([value, found]) => html("option", { value, selected: value === chosen }, `${(found.find((remark) => !remark.advice) ?? found[0]).title} (${found.length})`));
  fill(select, html("option", { value: "" }, "Any check"), options);
}

function showMore() {
  gallery.limit += CARDS_A_STEP;
  drawPosts();
}

fill(byId("verdicts"), Object.entries({ "": "All", ...VERDICTS }).map(([value, name]) =>
  html("label", {}, html("input", { type: "radio", name: "verdict", value, checked: !value }), `${name} `, html("span", { class: "muted" }))));
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  gallery.limit = CARDS_A_STEP;
  applyFilters();
});
byId("more").addEventListener("click", showMore);
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore(), { rootMargin: "600px" }).observe(byId("more"));
