// The advisory score, worked out only when asked for. The data is `CardScore` in score/document.py.

const MOST_FIXES = 5;

const scoreBody = html("div");
const scoreFold = html("details", { id: "score", toggle: () => showScore().then(() => scoreFold.scrollIntoView({ block: "nearest" })) },
  html("summary", {}, "Advisory score ", html("span", { class: "muted" }, "never decides the verdict")),
  scoreBody);
byId("reading").append(scoreFold);

function dimensionRow({ name, score }) {
  const words = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  return [html("dt", {}, words), html("dd", {}, html("meter", { max: 100, value: score, "aria-label": words }), Math.round(score))];
}

const scoreSection = ({ composite, dimensions, top_issues: issues }) =>
  html("section", {},
    composite === null
      ? muted("There is nothing to score until the card has a picture.")
      : html("p", {}, html("span", { class: "composite" }, Math.round(composite)), " out of 100, for the card as saved"),
    html("dl", { class: "dimensions" }, dimensions.filter(({ score }) => score !== null).map(dimensionRow)),
    issues.length > 0 && [
      html("h3", {}, "Top fixes"),
      html("ol", { class: "fixes" }, issues.slice(0, MOST_FIXES).map((issue) => html("li", {}, withCode(issue.fix), muted(issue.evidence)))),
    ]);

// It runs the project's own command, which may be slow or paid for, so it has a button of its own.
function opinionSection(post, card) {
  const ask = async () => {
    fill(part, muted("Asking…"));
    const opinion = await call("score", { post, card, opinion: true }).then(({ score }) => score.opinion, (error) => ({ error: error.message }));
    fill(part, html("h3", {}, "Opinion, not a measurement"), html("blockquote", { class: "banner", dir: "auto" }, opinion?.words || opinion?.error || "None was given."));
  };
  const part = html("section", { id: "opinion", "aria-live": "polite" }, html("button", { type: "button", click: ask }, "Ask for a second opinion"));
  return part;
}

async function showScore() {
  if (!scoreFold.open || !viewer.card) return;
  const { post, id: card } = viewer.card;
  const answer = html("section", {}, muted("Scoring…"));
  fill(scoreBody, answer);
  try {
    const { score, can_ask: canAsk } = await call("score", { post, card });
    fill(answer, scoreSection(score), canAsk && opinionSection(post, card));
  } catch (error) {
    fill(answer, banner("unverified", "", error.message));
  }
}

dialog.addEventListener("card", showScore);
