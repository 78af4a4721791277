// Runs before the card's own scripts, to know what they are waiting for and what went wrong.

const activity = sharedActivity() ?? { pending: new Set(), errors: [], discarded: [], consoleErrors: 0, frozen: false };
const shadowRoots = activity.shadowRoots ??= new WeakMap();

function sharedActivity() {
  try {
    return window === top ? null : top.__cardgate.activity;
  } catch {
    return null; // a frame from another origin
  }
}

// Data on its way is drawing still to do.
function whilePending(promise) {
  const token = {};
  activity.pending.add(token);
  return promise.finally(() => activity.pending.delete(token));
}

for (const [owner, names] of [[window, ["fetch"]], [Response.prototype, ["json", "text", "blob", "arrayBuffer"]]]) {
  for (const name of names) {
    const begin = owner[name];
    owner[name] = function (...values) {
      return whilePending(begin.apply(this, values));
    };
  }
}

const send = XMLHttpRequest.prototype.send;
XMLHttpRequest.prototype.send = function (...values) {
  whilePending(new Promise((done) => this.addEventListener("loadend", done)));
  return send.apply(this, values);
};

const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  shadowRoots.set(this, root); // a closed root has text to check too
  return root;
};

const logError = console.error;
console.error = (...values) => (activity.consoleErrors++, logError(...values));

addEventListener("error", (event) => {
  const own = window === top && event.filename === location.href;
  activity.errors.push({ message: event.message, line: own ? event.lineno : 0 });
});
addEventListener("error", ({ target }) => target.localName === "script" && activity.discarded.push(target.src), true);
addEventListener("unhandledrejection", (event) => activity.errors.push({ message: String(event.reason) }));

// Stands in for a name that a script needs and nothing defines. It only listens, so it cannot be asked to draw.
function standIn(name) {
  const objects = () => activity.errors.push({ message: `${name} may have drawn` });
  const isOfThePage = (value) => typeof value === "function" || value instanceof Node || (typeof value === "string" && /^[#.<]/.test(value));
  const listener = new Proxy(function () {}, {
    get: (_, key) => (key === Symbol.toPrimitive ? objects : key === "then" ? undefined : listener),
    construct: () => (objects(), listener),
    apply(_, __, values) {
      const parts = values.flatMap((value) => [value, ...(value?.constructor === Object ? Object.values(value) : [])]);
      if (parts.some(isOfThePage) || !parts.some((part) => typeof part === "string")) objects();
      return listener;
    },
  });
  window[name] = listener;
}

if (window === top) window.name = ""; // it outlives a navigation
window.open = () => null;
