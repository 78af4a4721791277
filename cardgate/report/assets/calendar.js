// What goes out on each day of the coming weeks. Days are ISO dates, in the project's zone.

const WEEKS_SHOWN = 4;
const MOST_A_DAY = 12; // until more are asked for

const dayAfter = (day, days) => new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);
const mondayOf = (day) => dayAfter(day, -((new Date(day).getUTCDay() + 6) % 7));
const today = () => new Date().toLocaleDateString("sv", { timeZone: project.zone || undefined }); // Swedish dates are ISO
const spelled = (day, parts) => new Date(day).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });
const isInWeek = (day, monday) => day >= monday && day < dayAfter(monday, 7);

function entry({ post, time, day }, dated) {
  const cards = project.posts.get(post) ?? [];
  const stops = stopsOf(post);
  const reasons = [...groupBy(stops.filter((stop) => stop.state === "draft" || TROUBLES.includes(stop.state)), (stop) => stop.detail).values()];
  return html("li", { class: "entry", "data-post": post },
    html("a", { class: "lead", href: linkToPost(post) },
      cards[0]?.image && html("img", { loading: "lazy", alt: "", src: urlOf(cards[0], cards[0].image) }),
      html("span", {}, html("b", { dir: "auto" }, post), html("span", { class: "muted" }, joined(dated && day, time, !cards.length && "not checked yet")))),
    html("ul", { class: "stops" }, stops.map((stop) =>
      html("li", {}, statePill(stop.state), stop.link ? html("a", { href: stop.link, target: "_blank", rel: "noreferrer" }, stop.destination) : stop.destination))),
    reasons.map(([stop]) => html("p", { class: "muted reason" }, whyOf(stop))));
}

function entries(outlooks, dated) {
  const sorted = outlooks.toSorted((a, b) => `${a.day} ${a.time ?? ""}`.localeCompare(`${b.day} ${b.time ?? ""}`));
  const items = (some) => some.map((each) => entry(each, dated));
  const showAll = () => fill(list, items(sorted));
  const more = sorted.length > MOST_A_DAY && html("li", {}, html("button", { type: "button", click: showAll }, `${sorted.length - MOST_A_DAY} more`));
  const list = html("ol", { class: "entries" }, items(sorted.slice(0, MOST_A_DAY)), more);
  return list;
}

function weekSection(monday, byDay) {
  const days = Array.from({ length: 7 }, (_, index) => dayAfter(monday, index));
  const name = { [dayAfter(mondayOf(today()), -7)]: "Last week", [mondayOf(today())]: "This week", [dayAfter(mondayOf(today()), 7)]: "Next week" }[monday];
  return html("section", { class: "week" },
    html("h2", {}, name ?? `Week of ${spelled(monday, { day: "numeric", month: "long", year: "numeric" })}`),
    html("div", { class: "days" }, days.map((day) =>
      html("div", { class: `day ${byDay.has(day) ? "" : "free"}`, "data-day": day, "aria-current": day === today() && "date" },
        html("h3", {}, spelled(day, { weekday: "short", day: "numeric", month: "short" })),
        byDay.has(day) && entries(byDay.get(day))))));
}

function drawCalendar(isWanted) {
  const first = mondayOf(/^\d{4}-\d\d-\d\d$/.test(chosen("week")) && Date.parse(chosen("week")) ? chosen("week") : today());
  const end = dayAfter(first, 7 * WEEKS_SHOWN);
  const outlooks = [...project.outlooks.values()].filter(({ post }) => isWanted(post));
  const byDay = groupBy(outlooks, ({ day }) => day);
  const stuck = outlooks.filter(({ day, post }) => day && day < first && stopsOf(post).some(({ state }) => TROUBLES.includes(state)));
  const later = outlooks.filter(({ day }) => day >= end).length;
  const aside = (title, some) => some?.length > 0 && html("section", { class: "aside" }, html("h2", {}, title), entries(some, true));
  const move = (label, week) => html("button", { type: "button", id: label.replace(/\W/g, ""), click: () => choose({ week }) }, label);
  const focused = document.activeElement.id;
  fill(byId("calendar"),
    html("nav", { "aria-label": "Weeks" }, move("← Earlier", dayAfter(first, -7)), move("Today", ""), move("Later →", dayAfter(first, 7 * WEEKS_SHOWN)),
      later > 0 && html("span", { class: "muted" }, `${counted(later, "post")} after these weeks`)),
    Array.from({ length: WEEKS_SHOWN }, (_, index) => [weekSection(dayAfter(first, 7 * index), byDay), !index && aside("Earlier, and not settled", stuck)]),
    aside("No date yet", byDay.get(null)));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function drawWeekInBrief() {
  const monday = mondayOf(today());
  const states = [...project.outlooks.values()].filter(({ day }) => day && isInWeek(day, monday))
    .flatMap(({ post }) => [...new Set(stopsOf(post).map(({ state }) => state))]);
  const counts = Object.keys(STATES).map((state) => [state, states.filter((each) => each === state).length]).filter(([state, count]) => count && state !== "skipped");
  fill(byId("week"), project.outlooks.size > 0 && [html("b", {}, "This week"), counts.length ? counts.map(([state, count]) => statePill(state, ` ${count}`)) : "Nothing goes out."]);
}
