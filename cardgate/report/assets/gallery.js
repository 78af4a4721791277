// The list of posts: worst first, filtered, and built only as far as it is scrolled.

const CARDS_A_STEP = 48;
const MOST_REASONS = 3;

const gallery = { matching: [], limit: CARDS_A_STEP, nodes: new Map() };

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
  const [{ post, source, date, row }] = cards;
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
    html("header", {}, html("h2", { dir: "auto", title: post }, post), pill(worstOf(whole)), html("p", { class: "muted", title: origin }, origin)),
    project.outlooks.has(post) && html("a", { class: "states", href: linkToPost(post), title: "See it as it will appear" }, statePills(post)),
    html("div", { class: "sizes" }, sizes),
    holdsOf(cards[0]).map((hold) => html("p", { class: "why" }, withCode(hold))),
    reasons.length > 0 && html("ul", { class: "why" }, reasons));
}

// A post that has not changed keeps its elements, so an update moves neither focus nor scroll.
function drawPosts() {
  const nodes = new Map();
  let drawn = 0;
  for (const cards of gallery.matching) {
    if (drawn >= gallery.limit) break;
    drawn += cards.length;
    const whole = project.posts.get(cards[0].post);
    const key = JSON.stringify([worstOf(whole), project.outlooks.get(cards[0].post), cards.map((card) => [card.id, card.base, card.stamp, card.limits])]);
    nodes.set(key, gallery.nodes.get(key) ?? postNode(cards, whole));
  }
  for (const [key, node] of gallery.nodes) if (!nodes.has(key)) node.remove();
  const list = byId("posts");
  [...nodes.values()].forEach((node, at) => list.children[at] === node || list.insertBefore(node, list.children[at]));
  gallery.nodes = nodes;
  byId("more").hidden = nodes.size === gallery.matching.length;
}

function drawGallery(matches) {
  const byVerdict = groupBy(project.posts.values(), worstOf);
  const sorted = Object.keys(VERDICTS).flatMap((each) => byVerdict.get(each) ?? []);
  gallery.matching = sorted.map((cards) => cards.filter(matches)).filter((cards) => cards.length);
  const count = gallery.matching.flat().length;
  const none = project.posts.size ? "No card matches. Loosen the filters or the search." : "";
  fill(byId("count"), count ? `${counted(count, "card")} in ${counted(gallery.matching.length, "post")}` : none);
  drawPosts();
}

function showMore() {
  gallery.limit += CARDS_A_STEP;
  drawPosts();
}

byId("more").addEventListener("click", showMore);
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore(), { rootMargin: "600px" }).observe(byId("more"));
