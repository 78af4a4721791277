// Storage belongs to an origin. The next card may have this one's only if nothing can have been left there.

// Every way to what outlives a document. A worker has ways of its own, which cannot be watched.
const WAYS_TO_STORAGE = [
  [window, "localStorage sessionStorage indexedDB caches cookieStore sharedStorage history navigation"],
  [window, "Worker SharedWorker webkitRequestFileSystem webkitResolveLocalFileSystemURL"],
  [Navigator.prototype, "storage storageBuckets serviceWorker locks"],
  [Document.prototype, "cookie"],
];

const noticed = (use) => function (...values) {
  if (activity.retired) throw new Error("The card has been captured.");
  activity.stored = true;
  return use.apply(this, values);
};

for (const [owner, names] of WAYS_TO_STORAGE) {
  for (const name of names.split(" ")) {
    const { get, set, value } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
    if (get) Object.defineProperty(owner, name, { get: noticed(get), set: set && noticed(set) });
    else if (value) owner[name] = new Proxy(value, { construct: noticed(Reflect.construct), apply: noticed(Reflect.apply) });
  }
}

// Says whether the origin is as it was found, and keeps it so while the page unloads.
function retire() {
  activity.retired = true;
  return !activity.stored;
}
