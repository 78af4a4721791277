// The time that a card's scripts see. It moves only when settling moves it, so a busy machine changes nothing.

const native = { requestAnimationFrame: requestAnimationFrame.bind(window), now: Date.now };
const FRAME = 1000 / 60;
const SMOOTH_FOR = 5000; // ms; after it, frames that only paint a canvas come seldom
const SLOW_FRAME = 200;
const SHORTEST_INTERVAL = 4;
const PER_READING = 0.001; // so that a loop which watches the clock ends

const clock = activity.clock ??= { start: native.now(), now: 0, ids: 0, timers: new Map(), dateReadAt: -1, mutatedAt: 0 };

function addTimer(callback, at, values, every) {
  const run = () => {
    try {
      if (typeof callback === "function") callback.apply(window, values());
      else window.eval(callback);
    } catch (error) {
      reportError(error);
    }
  };
  clock.timers.set(++clock.ids, { id: clock.ids, at, every, run });
  return clock.ids;
}

function nextTimer() {
  let next;
  for (const timer of clock.timers.values()) if (!next || timer.at < next.at) next = timer;
  return next;
}

const betweenTasks = new MessageChannel();

async function fire(timer) {
  clock.now = Math.max(clock.now, timer.at);
  if (timer.every) timer.at = clock.now + timer.every;
  else clock.timers.delete(timer.id);
  timer.run();
  await new Promise((done) => {
    betweenTasks.port1.onmessage = done;
    betweenTasks.port2.postMessage(0);
  });
}

function takeOverTime() {
  const reading = () => (clock.now += PER_READING);
  const date = () => Math.floor(clock.start + (clock.dateReadAt = reading()));
  window.setTimeout = (callback, delay, ...values) => addTimer(callback, clock.now + Math.max(1, Number(delay) || 0), () => values);
  window.setInterval = (callback, delay, ...values) => {
    const every = Math.max(SHORTEST_INTERVAL, Number(delay) || 0);
    return addTimer(callback, clock.now + every, () => values, every);
  };
  window.requestAnimationFrame = (callback) => {
    const step = clock.now > clock.mutatedAt + SMOOTH_FOR ? SLOW_FRAME : FRAME;
    const at = (Math.floor(clock.now / step + 1e-6) + 1) * step;
    return addTimer(callback, at, () => [at]);
  };
  window.requestIdleCallback = (callback) => addTimer(callback, clock.now + FRAME, () => [{ didTimeout: false, timeRemaining: () => 50 }]);
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"]) {
    window[name] = (id) => void clock.timers.delete(Number(id));
  }
  performance.now = reading;
  Date.now = date;
  window.Date = new Proxy(Date, {
    construct: (real, values, made) => Reflect.construct(real, values.length ? values : [date()], made),
    apply: (real) => String(new real(date())),
  });
}

// Nothing could wind the clock of a frame from another origin.
if (window === top || sharedActivity()) takeOverTime();
