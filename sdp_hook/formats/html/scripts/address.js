// All that a reader has chosen lives after the address's #, so a reload, a link and Back all show the same view.

const BLANK_ADDRESS = { list: "", in: "", q: "", hide: "", language: "", sort: "", page: "", item: "" };

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.keys(BLANK_ADDRESS).map((name) => [name, given.get(name) ?? ""]));
}

function writeAddress(address, { replace, state = null }) {
  const query = new URLSearchParams(Object.entries(address).filter(([, value]) => value));
  const fragment = String(query).replace(/%2F|%3A|%2C/g, decodeURIComponent);
  if (fragment !== location.hash.slice(1)) history[replace ? "replaceState" : "pushState"](state, "", `#${fragment}`);
}
