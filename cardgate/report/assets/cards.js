// Cards as the rest of the page wants them. The data is `PageData` in page.py.

// All that the page knows. Posts are lists of cards, and outlooks are `Outlook` in model/outlook.py; both are by post id.
const project = { posts: new Map(), outlooks: new Map(), zone: "", notes: [], whole: false, outOfDate: false };

const VERDICTS = { fail: "Rejected", unverified: "Unverified", pass: "Passed" }; // worst first

const pill = (verdict) => html("span", { class: `pill ${verdict}` }, VERDICTS[verdict]);
const worstOf = (cards) => Object.keys(VERDICTS).find((verdict) => cards.some((card) => card.verdict === verdict));
const faultsOf = (card) => card.remarks.filter((remark) => !remark.advice);
const urlOf = (card, path) => `${(card.base + path).split("/").map(encodeURIComponent).join("/")}?v=${card.stamp}`;

// A map from each post's id to its cards.
function postsIn(data) {
  const rows = data.rows.map((row) => ({ ...row, blind_spot: data.blind_spots[row.blind_spot] }));
  const cards = data.cards.map(({ result, extras, ...card }) => ({ ...result, ...extras, ...card, rows: card.rows.map((at) => rows[at]) }));
  return groupBy(cards, (card) => card.post);
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function searchText(card) {
  const remarks = card.remarks.flatMap((remark) => [remark.check, remark.title, remark.place, remark.sentence]);
  return (card.searchText ??= folded([card.id, card.source, card.words, card.caption, card.alt, card.date, ...remarks].join("\n")));
}
