// Follows `cardgate preview`: each answer holds the posts that changed since the last.

const RETRY_AFTER = 1000; // ms

async function call(name, body) {
  const answer = await fetch(name, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

// So that a new picture replaces the old one with no blank between them.
function preload(card) {
  const paths = [card.image, card.layers.lost].filter(Boolean);
  card.preloaded = paths.map((path) => html("img", { src: urlOf(card, path) }));
  return Promise.allSettled(card.preloaded.map((image) => new Promise((done) => (image.onload = image.onerror = done))));
}

function showStatus(tone, state, lead, problem) {
  const link = byId("link");
  if (link.textContent !== state) fill(link, html("span", { class: `pill ${tone}` }, state));
  showProblem(tone, lead, problem);
}

async function apply({ status: { problem, progress }, order, data, outlooks, zone }, first) {
  const changed = postsIn(data);
  const open = changed.get(viewer.card?.post)?.find((card) => card.id === viewer.card.id);
  if (open) await preload(open);
  const settled = !progress && !problem;
  const moved = `${order}` !== `${[...project.posts.keys()]}` || settled !== project.whole || Boolean(problem) !== project.outOfDate;
  if (first || changed.size || outlooks || moved || !order.length) {
    const posts = new Map(order.map((post) => [post, changed.get(post) ?? project.posts.get(post)]));
    Object.assign(project, { posts, zone, notes: data.notes, whole: settled, outOfDate: Boolean(problem) });
    if (outlooks) project.outlooks = new Map(outlooks.map((outlook) => [outlook.post, outlook]));
    showProject();
  }
  if (settled) openPost(); // the deck or the template may have changed under the words that are being tried
  const state = progress ? `Rendering${progress[1] ? ` ${progress[0]} of ${counted(progress[1], "post")}` : "…"}` : "Live";
  if (progress && !order.length) fill(byId("headline"), "Rendering your cards…");
  showStatus(problem ? "fail" : progress ? "advice" : "pass", problem ? "Out of date" : state, "The cards here are out of date.", problem);
}

for (let version = 0; ; ) {
  // A browser allows one server few connections, so a tab that is out of sight gives its own up.
  if (document.hidden && version) await new Promise((seen) => document.addEventListener("visibilitychange", seen, { once: true }));
  const update = await call("changes", { version }).catch(() => null);
  if (update?.version === version) continue;
  if (update) await apply(update, !version);
  else {
    forgetTrial("The preview has stopped.");
    showStatus("unverified", "Stopped", "The preview has stopped.", "Run cardgate preview again, and this page will carry on.");
    await new Promise((later) => setTimeout(later, RETRY_AFTER));
  }
  version = update?.version ?? 0;
}
