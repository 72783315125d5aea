// JSON in the browser's storage, which may be blocked or full.

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

const area = (name) => ({
  get: (key) => attempt(() => JSON.parse(window[name].getItem(key)), null),
  /** Says whether the value was kept. */
  set: (key, value) => attempt(() => (window[name].setItem(key, JSON.stringify(value)), true), false),
  remove: (key) => attempt(() => window[name].removeItem(key)),
  keys: (prefix) => attempt(() => Object.keys(window[name]).filter((key) => key.startsWith(prefix)), []).sort(),
});

export const local = area("localStorage");
export const session = area("sessionStorage");
