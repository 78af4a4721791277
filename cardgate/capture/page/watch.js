// Runs before the card's own scripts, to know what they still have to do and to stop them for the capture.

const native = { setTimeout: setTimeout.bind(window), requestAnimationFrame: requestAnimationFrame.bind(window) };
const LONGEST_TIMEOUT = 2500;
const LONGEST_INTERVAL = 500; // anything slower is a clock, not a drawing in progress

const activity = sharedActivity() ?? { pending: new Set(), errors: [], consoleErrors: 0, frozen: false };
const shadowRoots = activity.shadowRoots ??= new WeakMap();

function sharedActivity() {
  try {
    return window === top ? null : top.__cardgate.activity;
  } catch {
    return null; // a frame from another origin
  }
}

function track(start, stops, worthWaiting, repeats) {
  const begin = window[start];
  const tokens = new Map();
  const done = (id) => {
    activity.pending.delete(tokens.get(id));
    tokens.delete(id);
  };
  window[start] = (callback, ...rest) => {
    const id = begin((...values) => {
      if (!repeats) done(id);
      if (activity.frozen) return;
      if (typeof callback === "function") callback(...values);
      else window.eval(callback);
    }, ...rest);
    if (worthWaiting(Number(rest[0]) || 0)) {
      tokens.set(id, {});
      activity.pending.add(tokens.get(id));
    }
    return id;
  };
  for (const stop of stops) {
    const end = window[stop];
    window[stop] = (id) => (done(id), end(id));
  }
}

const TIMER_STOPS = ["clearTimeout", "clearInterval"]; // either clears both kinds
track("setTimeout", TIMER_STOPS, (delay) => delay <= LONGEST_TIMEOUT, false);
track("setInterval", TIMER_STOPS, (delay) => delay < LONGEST_INTERVAL, true);
track("requestAnimationFrame", ["cancelAnimationFrame"], () => true, false);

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
  activity.errors.push({ message: event.message, line: own ? event.lineno : 0, column: own ? event.colno : 0 });
});
addEventListener("unhandledrejection", (event) => activity.errors.push({ message: String(event.reason) }));

if (window === top) window.name = ""; // it outlives a navigation
window.open = () => null;
