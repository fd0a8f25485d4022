// Where the user is, kept in the address so that links, reloading and Back work.
// What is searched for is kept beside the address, and so out of the browser's list of visited pages.

const NAMES = "view project memory session unfinished when kind agent author branch file".split(" ");

export function here() {
  const given = new URLSearchParams(location.hash.slice(1));
  const address = Object.fromEntries(NAMES.map((name) => [name, given.get(name) ?? ""]));
  return { ...address, query: history.state?.query ?? "" };
}

/** Within the same project, unless `address` names another. Never a bare "#", which scrolls to the top. */
export function linkTo(address) {
  const values = Object.entries({ project: here().project, ...address, view: address.view || "memories" });
  return `#${new URLSearchParams(values.filter(([, value]) => value))}`;
}

export function amend(changes) {
  const { query, ...address } = { ...here(), ...changes };
  history.replaceState({ ...history.state, query }, "", linkTo(address));
}

/** A name for the present entry of the browser's history, which stays the same on Back and on reloading. */
export function visitName() {
  if (!history.state?.visit) history.replaceState({ ...history.state, visit: crypto.randomUUID() }, "");
  return history.state.visit;
}
