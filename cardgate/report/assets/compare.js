// A card beside its baseline or reference, and over it with a slider.

function comparisonSection(card, comparison) {
  const expected = comparison.check === "baseline" ? "Approved" : "Design";
  const picture = (name, path) => html("img", { src: urlOf(card, path), alt: `${name} picture` });
  const panel = (name, path) =>
    html("figure", {},
      html("a", { href: urlOf(card, path), target: "_blank" }, picture(name, path)),
      html("figcaption", { class: "muted" }, name));
  const wipe = html("div", { class: "wipe", "--at": "50%" }, picture(expected, comparison.expected), picture("Present", comparison.actual));
  const slide = (event) => wipe.style.setProperty("--at", `${event.target.value}%`);
  return html("section", { class: "comparison" },
    html("h3", {}, `Compared with its ${comparison.check}`),
    html("div", { class: "trio" }, panel(expected, comparison.expected), panel("Present", comparison.actual), panel("Difference", comparison.difference)),
    wipe,
    html("p", { class: "slider muted" }, expected, html("input", { type: "range", "aria-label": "Share of the present picture shown", input: slide }), "Present"));
}
