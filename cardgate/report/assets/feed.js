// A post as each destination gets it: that size's slides in order, with that destination's caption.

const feed = byId("feed");

function stopSection(stop, cards) {
  const sizes = groupBy(cards.filter((card) => card.image && card.destinations.includes(stop.destination)), (card) => card.viewport);
  const slide = (card) => html("li", {}, html("a", { href: linkTo(card) }, html("img", { loading: "lazy", src: urlOf(card, card.image), alt: card.alt || `Slide ${card.slide}` })));
  return html("section", { "data-destination": stop.destination },
    html("h3", {}, stop.destination, statePill(stop.state)),
    html("p", { class: "muted" }, whyOf(stop)),
    [...sizes].map(([viewport, slides]) => [html("ol", { class: "slides" }, slides.map(slide)), muted(joined(counted(slides.length, "slide"), viewport))]),
    !cards.length && muted(withCode("It has not been rendered yet. Run `cardgate render` to see it here.")),
    stop.caption ? html("p", { class: "words caption", dir: "auto" }, stop.caption) : muted("No caption."));
}

function followPost() {
  const outlook = project.outlooks.get(named("post"));
  if (!outlook) return feed.close();
  const { post, day, time } = outlook;
  const stops = stopsOf(post);
  const cards = project.posts.get(post) ?? [];
  const key = JSON.stringify([outlook, cards.map((card) => card.stamp)]);
  if (feed.open && feed.shown === key) return;
  feed.shown = key;
  fill(byId("feed-name"), post, " ", html("span", { class: "muted" }, joined(day && spelled(day, { dateStyle: "full" }), time)));
  fill(byId("stops"), stops.map((stop) => stopSection(stop, cards)));
  if (!feed.open) feed.showModal();
}

byId("leave").addEventListener("click", () => feed.close());
feed.addEventListener("close", () => feed.open || leave("post"));
