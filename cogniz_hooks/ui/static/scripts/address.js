// Where the user is, kept in the address so that links, reloading and Back work.
// What is searched for is kept beside the address, and so out of the browser's list of visited pages.

export const FILTERS = ["kind", "agent", "branch", "file"];
const NAMES = ["view", "project", "session", "memory", ...FILTERS];

export function here() {
  const given = new URLSearchParams(location.hash.slice(1));
  const place = Object.fromEntries(NAMES.map((name) => [name, given.get(name) ?? ""]));
  return { ...place, query: history.state?.query ?? "" };
}

/** Within the same project, unless `place` names another. */
export function linkTo(place) {
  const values = Object.entries({ project: here().project, ...place });
  return `#${new URLSearchParams(values.filter(([, value]) => value))}`;
}

export function amend(changes) {
  const { query, ...place } = { ...here(), ...changes };
  history.replaceState({ query }, "", linkTo(place));
}
