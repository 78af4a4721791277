// The page on disk carries its own data, and a stamp that each run renews.

const saved = JSON.parse(byId("data").textContent);
const { content: madeAt, dataset: { problem: runProblem } } = byId("run");

Object.assign(project, {
  posts: postsIn(saved.data), notes: saved.data.notes, zone: saved.zone, whole: true, outOfDate: Boolean(runProblem),
  outlooks: new Map(saved.outlooks.map((outlook) => [outlook.post, outlook])),
});
const madeWhen = new Date(madeAt).toLocaleString("en-GB", { dateStyle: "full", timeStyle: "short", timeZone: saved.zone || undefined });
fill(byId("made"), "Made on ", html("time", { datetime: madeAt }, madeWhen), saved.zone && ` (${saved.zone})`);
showProblem("fail", "The cards here are from an earlier run, and may be out of date.", runProblem);
showProject();
