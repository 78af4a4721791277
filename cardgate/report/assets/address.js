// The address holds the filters in its query, and the open card or post after its #.
// The window fires "address" whenever either may have changed.

const named = (name) => new URLSearchParams(location.hash.slice(1)).get(name);
const chosen = (name) => new URLSearchParams(location.search).get(name) ?? "";
const linkTo = (card) => `#${new URLSearchParams({ card: card.id })}`;
const linkToPost = (post) => `#${new URLSearchParams({ post })}`;
const followAddress = () => dispatchEvent(new Event("address"));

let goingBack; // a step through history takes a moment, and nothing else may be done to it meanwhile

// Opening takes one step of history, however many cards are then looked at.
async function goTo(hash) {
  if (goingBack) await goingBack;
  if (location.hash) history.replaceState(history.state, "", hash);
  else history.pushState({ opened: true }, "", hash);
  followAddress();
}

// Closing takes that step back.
function leave(name) {
  if (named(name) === null) return;
  const opened = history.state?.opened;
  history.replaceState(null, "", location.pathname + location.search);
  if (!opened) return;
  goingBack = new Promise((done) => addEventListener("popstate", done, { once: true })).then(() => (goingBack = null));
  history.back();
}

async function choose(values) {
  if (goingBack) await goingBack;
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(values)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  history.replaceState(history.state, "", `${location.pathname}${query.size ? "?" : ""}${query}${location.hash}`);
  followAddress();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goTo(link.getAttribute("href"));
});
addEventListener("popstate", () => goingBack || followAddress());
addEventListener("pageshow", (event) => event.persisted && followAddress());
