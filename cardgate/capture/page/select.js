// Brings one match of the card selector out of the page that shows it off.

const CURRENT = /^(is-)?(active|current|show|shown|visible|selected|open)$/;

const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

function select({ selector, match }) {
  const matches = [...document.querySelectorAll(selector)];
  const card = matches[match];
  if (!card) return;
  const current = matches.find(isShown);
  if (current && !isShown(card)) takeTurn(card, current);
  // A page may shrink its slides to preview them, or slide their track along.
  for (let outer = card; outer; outer = outer.parentElement) {
    const matrix = ownMatrix(styleOf(outer));
    if (!matrix || scaleOf(matrix) > 1 || (outer === card && scaleOf(matrix) === 1)) continue;
    for (const property of ["transform", "scale", "zoom"]) force(outer, property, property === "zoom" ? "1" : "none");
    for (let holder = outer.parentElement; scaleOf(matrix) < 1 && holder; holder = holder.parentElement) force(holder, "overflow", "visible");
  }
  // Its buttons, and the other slides, are not part of this one.
  const isOutside = (element) => !element.contains(card) && !card.contains(element);
  for (const element of [...document.body.querySelectorAll("*")].filter(isOutside)) {
    const { position, zIndex } = styleOf(element);
    const above = /fixed|sticky/.test(position) && !zIndex.startsWith("-") && (element.textContent.trim() || element.matches("a, button"));
    if (above || element.matches("button, nav") || matches.includes(element)) force(element, "opacity", "0");
  }
}

// A carousel that shows one slide at a time.
function takeTurn(card, current) {
  const style = styleOf(current);
  for (const property of ["display", "opacity", "visibility", "transform"]) force(card, property, style[property]);
  card.classList.add(...[...current.classList].filter((name) => CURRENT.test(name)));
  card.removeAttribute("aria-hidden");
  force(current, "display", "none");
}
