// Tries a rejected card with shorter copy, and with smaller type, to find where the gate should look for a cure.

const SHORTEST_COPY = 3;
const MOST_TEXTS = 300; // every trial compares each with each
const MOST_COPIES = 20;
const WORTH_KEEPING = 0.3; // of one text; rather than leave it less, several give up a share each
const BERTHS = [0, 0.15, 0.4]; // em; the gate sees ink, and may fault a line whose box seems just to fit
const PROSE = 20; // characters

// The texts that an author could change: each field or, where none is known, each paragraph.
function copiesIn(found) {
  const copies = new Map();
  for (const text of found.texts.filter(({ node, run }) => node && !run.aria_hidden && run.alpha > 0)) {
    const { node } = text;
    if (!found.fields.size && styleOf(text.element).whiteSpaceCollapse === "collapse") node.data = node.data.replace(/[ \t\n\r]+/g, " ");
    for (const [field, from, to] of found.fields.size ? found.fields.get(node) ?? [] : [["", 0, node.length]]) {
      const key = field || text.run.block;
      if (!copies.has(key)) copies.set(key, { field, pieces: [], length: 0 });
      const copy = copies.get(key);
      const start = copy.pieces.length ? from : from + node.data.slice(from, to).search(/\S|$/);
      const words = [...node.data.slice(start, to)];
      const again = field && copy.pieces[0]?.words.join("") === words.join(""); // a field that is printed twice
      copy.pieces.push({ text, from: start, to, words, before: again ? 0 : copy.length, whole: node.data });
      if (!again) copy.length += words.length;
    }
  }
  return [...copies.values()].filter(({ length }) => length > SHORTEST_COPY).sort((a, b) => b.length - a.length).slice(0, MOST_COPIES);
}

function cutCopies(copies, lengths) {
  const pieces = copies.flatMap((copy) => copy.pieces.map((piece) => ({ ...piece, kept: Math.max(0, (lengths.get(copy) ?? copy.length) - piece.before) })));
  const data = new Map();
  for (const { text: { node }, from, to, words, kept, whole } of pieces.sort((a, b) => b.from - a.from)) {
    const before = data.get(node) ?? whole;
    data.set(node, before.slice(0, from) + words.slice(0, kept).join("") + before.slice(to));
    if (node.previousSibling?.localName === "br") node.previousSibling.style.display = kept ? "" : "none";
  }
  for (const [node, text] of data) if (node.data !== text) node.data = text;
}

// Strain that the shortest copy has too is the design's, and so is strain with which the gate found no fault.
function judgeFor(measure, berth, copies) {
  const gauge = () => measure(berth);
  cutCopies(copies, new Map());
  const allowed = new Map([...gauge()].filter(([, strain]) => !strain.faulted).map(([key, { depth }]) => [key, depth]));
  cutCopies(copies, new Map(copies.map((copy) => [copy, SHORTEST_COPY])));
  for (const [key, { depth, firm, faulted }] of gauge()) {
    if (!(firm && faulted && depth > SURELY + berth)) allowed.set(key, Math.max(depth, allowed.get(key) ?? 0));
  }
  const over = (slack, counts) => [...gauge()].some(([key, strain]) => counts(strain) && strain.depth > (allowed.get(key) ?? 0) + slack);
  return { fits: () => !over(0.02, () => true), mayFit: () => !over(SURELY + berth, (strain) => strain.firm) };
}

// How long each text that must change may be, if any cut is enough.
// A text that strains by itself is cut first. Then the one that loses least.
function planCuts(copies, { fits }) {
  const passes = (lengths) => (cutCopies(copies, lengths), fits());
  const longest = (copy, others) => largest(SHORTEST_COPY - 1, others.get(copy) ?? copy.length, (length) => passes(new Map([...others, [copy, length]])));
  const share = ([copy, length]) => length / copy.length;
  const single = (plan) => copies.filter((copy) => passes(new Map([...plan, [copy, SHORTEST_COPY]])))
    .map((copy) => [copy, longest(copy, plan)]).sort((a, b) => share(b) - share(a))[0];
  const plan = new Map();
  if (passes(plan)) return plan;
  let best = single(plan);
  if (best && share(best) >= WORTH_KEEPING) return new Map([best]);
  for (const copy of copies) {
    const others = new Map(copies.filter((other) => other !== copy).map((other) => [other, SHORTEST_COPY]));
    if (!passes(others)) plan.set(copy, longest(copy, others));
  }
  if (passes(plan)) return plan;
  best = single(plan);
  if (best && (share(best) >= WORTH_KEEPING || plan.has(best[0]))) return plan.set(...best);
  const long = copies.filter((copy) => copy.length >= Math.min(PROSE, copies[0].length));
  const shared = (percent) => new Map([...plan, ...long.map((copy) => [copy, Math.min(plan.get(copy) ?? Infinity, Math.ceil((copy.length * percent) / 100))])]);
  const percent = largest(1, 99, (percent) => passes(shared(percent)));
  return passes(shared(percent)) ? shared(percent) : undefined;
}

// The paragraph too, if the text is all of it, since that sets the height of its lines.
function elementsOf(copy, found) {
  const own = new Set(copy.pieces.map(({ text }) => text));
  const whole = (text) => found.texts.every((other) => other.run.block !== text.run.block || own.has(other) || other.pseudo);
  return [...new Set([...own].flatMap((text) => (whole(text) ? [text.context.paragraph, text.element] : [text.element])))];
}

// The guilty texts alone if that is enough, or else all that are long, or else all.
function planShrinking(guilty, copies, found, { fits, mayFit }, least) {
  const all = selectAll(allRoots(), "*");
  const from = (length) => [...new Set([...guilty, ...copies.filter((copy) => copy.length >= length && !copy.pieces[0].text.run.footer)])];
  for (const [chosen, enough] of [[guilty, fits], [from(PROSE), fits], [from(0), fits], [guilty, mayFit], [from(0), mayFit]]) {
    const groups = chosen.map((copy) => elementsOf(copy, found));
    const resize = resizer([...new Set(groups.flat())]);
    resize(least);
    if (enough()) return { percent: largest(least, 99, (percent) => (resize(percent), fits())), texts: groups.map((group) => group.map((each) => all.indexOf(each))) };
    resize(100);
  }
}

function tryLayouts({ origin: [x, y], scale, allow, frame, margin, faults, only, least }) {
  notes.scale = scale;
  const found = walkCard({ x: -x * scale, y: -y * scale, scale }, allow);
  if (found.texts.length > MOST_TEXTS) return "{}";
  const copies = copiesIn(found).filter(({ field }) => !only || field === only);
  const boxes = new Map(copies.map((copy) => [copy, around(copy.pieces.flatMap(({ text }) => lineBoxes(text)))]));
  const gauge = strainGauge(found, frame, margin, faults);
  let judge, plan;
  for (const berth of BERTHS) {
    plan = planCuts(copies, (judge = judgeFor(gauge, berth, copies)));
    if (plan?.size !== 0) break;
  }
  const strained = plan?.size !== 0;
  plan ??= new Map();
  const cuts = [...plan].map(([copy, likely]) => ({
    field: copy.field, element: copy.pieces[0].text.run.element, box: boxes.get(copy).every(Number.isFinite) ? boxes.get(copy) : null,
    pieces: copy.pieces.filter((piece, index) => !index || piece.before).map(({ words }) => words.join("").toWellFormed()),
    likely,
    most: largest(likely, copy.length, (length) => (cutCopies(copies, new Map([...plan, [copy, length]])), judge.mayFit())),
  }));
  cutCopies(copies, new Map());
  return JSON.stringify({ cuts, shrinking: strained ? planShrinking([...plan.keys()], copies, found, judge, least) : null });
}
