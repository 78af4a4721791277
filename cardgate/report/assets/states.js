// A post's state at each destination: what the deck and the ledger say, and then what its verdict adds.

const STATES = {
  delivered: ["Delivered", "pass"], due: ["Due now", "advice"], scheduled: ["Scheduled", "advice"], draft: ["Draft", "plain"],
  held: ["Held", "fail"], refused: ["Refused", "fail"], late: ["Late", "fail"], unknown: ["Unknown", "unverified"],
  edited: ["Edited since it went", "unverified"], skipped: ["Not sent there", "plain"],
};
const TROUBLES = ["held", "refused", "late", "unknown"];

const statePill = (state, ...more) => html("span", { class: `pill ${STATES[state][1]}` }, STATES[state][0], more);
const blockerOf = (cards) => cards.find((card) => card.verdict === "fail") ?? cards.find((card) => card.verdict !== "pass");

function blockedBy(card, cards) {
  const sizes = new Set(cards.map((each) => each.viewport)).size;
  const which = `${cards.length > sizes ? `Slide ${card.slide}` : "Its card"}${sizes > 1 ? ` at ${card.viewport}` : ""}`;
  return card.viewport ? `${which} ${card.verdict === "fail" ? "is rejected" : "could not be verified"}.` : "Its file has a mistake.";
}

function stopsOf(post) {
  const cards = project.posts.get(post) ?? [];
  const blocker = blockerOf(cards);
  return (project.outlooks.get(post)?.stops ?? []).map((stop) => {
    if (!["scheduled", "due"].includes(stop.state) || !cards.length) return stop;
    if (blocker) return { ...stop, state: "held", detail: blockedBy(blocker, cards), blocker };
    if (cards[0].limits[stop.destination]) return { ...stop, state: "held", detail: cards[0].limits[stop.destination] };
    return cards.some((card) => card.destinations.includes(stop.destination)) ? stop : { ...stop, state: "skipped", detail: "It takes none of the post's sizes." };
  });
}

const holdsOf = (card) => [project.outlooks.get(card.post)?.hold, ...Object.values(card.limits)].filter(Boolean);

// One pill for each state, which names its destinations if they differ.
function statePills(post) {
  const groups = [...groupBy(stopsOf(post), (stop) => stop.state)];
  return groups.map(([state, stops]) => statePill(state, groups.length > 1 && `: ${stops.map((stop) => stop.destination).join(", ")}`));
}

const whyOf = (stop) => [
  stop.blocker ? html("a", { href: linkTo(stop.blocker) }, stop.detail) : withCode(stop.detail ?? ""),
  stop.link && html("a", { href: stop.link, target: "_blank", rel: "noreferrer" }, "See it there"),
];
