// The words beside an open card.

const CONTROLS = { fail: "Caught", pass: "Missed", unverified: "No answer" };

const section = (title, ...children) => html("section", {}, html("h3", {}, title), children);

function remarkItem(card, remark, layers) {
  const index = card.remarks.indexOf(remark);
  const light = (on) => () => byId("stage").querySelector(`[data-remark="${index}"]`)?.classList.toggle("lit", on);
  const zoomedBefore = card.remarks.slice(0, index).some((other) => `${other.box}` === `${remark.box}`);
  return html("li", { class: remark.advice ? "remark advice" : "remark", pointerenter: light(true), pointerleave: light(false) },
    html("h4", {}, html("span", { class: "number" }, index + 1), remark.title),
    html("p", { class: "words" }, withCode(remark.sentence)),
    remark.place && muted(remark.place),
    remark.consequences.length > 0 &&
      html("details", {}, html("summary", { class: "muted" }, "What follows from it"), remark.consequences.map((each) => muted(each))),
    card.image && remark.box && !zoomedBefore && zoomedFigure(card, remark, layers));
}

function findingSections(card, cards, layers) {
  const blocker = card.verdict === "pass" && blockerOf(cards);
  const list = (title, remarks) =>
    remarks.length > 0 && section(title, html("ol", { class: "remarks" }, remarks.map((remark) => remarkItem(card, remark, layers))));
  return [
    holdsOf(card).map((hold) => banner("advice", "", hold)),
    blocker && html("p", { class: "banner fail" }, html("strong", {}, "Its post is held. "), html("a", { href: linkTo(blocker) }, blockedBy(blocker, cards))),
    card.verdict === "pass" && !card.sign_off && banner("pass", "Passed.", `${counted(card.rows.length, "check")} found no fault.`),
    card.sign_off && banner("advice", `Signed off by ${card.sign_off.by}:`, card.sign_off.reason),
    card.comparisons.map((comparison) => comparisonSection(card, comparison)),
    list(card.verdict === "fail" ? "What to fix" : "What could not be verified", faultsOf(card)),
    list("Advice, which rejects nothing", card.remarks.filter((remark) => remark.advice)),
  ];
}

const stepItem = (card, step, index) =>
  html("li", {},
    html("h4", {}, `${index + 1}. ${step.action} `, html("code", {}, step.target), " ", html("span", { class: `pill ${step.done ? "pass" : "fail"}` }, step.done ? "Done" : "Failed")),
    html("p", {}, html("strong", {}, "Observed: "), step.observed),
    html("img", { loading: "lazy", alt: `The page after step ${index + 1}`, src: urlOf(card, step.image) }));

function checkRows(row) {
  const details = Object.entries(row.details).map(([name, value]) => `${name.replaceAll("_", " ")}: ${value}`);
  const aside = joined(...details, row.blind_spot && `Cannot see: ${row.blind_spot}`);
  return html("tbody", { class: row.outcome },
    html("tr", {},
      html("th", { scope: "row" }, `${row.check}: ${row.outcome}`),
      [row.measured, row.limit, CONTROLS[row.control] ?? "Not run"].map((cell) => html("td", {}, cell))),
    aside && html("tr", {}, html("td", { colspan: 4, class: "muted" }, aside)));
}

function checksFold(card, open) {
  const passed = card.rows.filter((row) => row.outcome === "pass").length;
  const rows = Object.keys(VERDICTS).flatMap((verdict) => card.rows.filter((row) => row.outcome === verdict));
  return html("details", { id: "checks", open },
    html("summary", {}, "Every check ", html("span", { class: "muted" }, `${passed} of ${rows.length} passed`)),
    muted("A control is evidence spoiled on purpose. A check that misses it cannot pass a card."),
    html("table", {},
      html("thead", {}, html("tr", {}, ["Check", "Measured", "Threshold", "Control"].map((name) => html("th", { scope: "col" }, name)))),
      rows.map(checkRows)),
    card.tool && muted(`Captured by ${card.tool}.`));
}

function factSections(card, checksOpen) {
  const words = (title, text) => section(title, text ? html("p", { class: "words", dir: "auto" }, text) : muted("None."));
  const allowance = ({ check, selector, declared }) => html("li", {}, `${check} on `, html("code", {}, selector), `, in the ${declared}`);
  return [
    card.steps.length > 0 && section("Steps", html("ol", { class: "steps" }, card.steps.map((step, at) => stepItem(card, step, at)))),
    card.viewport && [words("Caption", card.caption), words("Alt text", card.alt)],
    card.allowances.length > 0 && section("Allowed on purpose", html("ul", {}, card.allowances.map(allowance))),
    checksFold(card, checksOpen),
  ];
}
