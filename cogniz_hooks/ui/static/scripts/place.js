// The user's place in a long list, so that Back, reloading and Refresh return to it.
// A record is known by its label, which holds its kind and id and none of its text.

import { byId } from "./dom.js";

const LAST_RECORDS = 3; // More than one, since the last may have been forgotten meanwhile.

export const NOWHERE = { feeds: {}, unfolded: {}, inView: [], scrolled: 0 };

export const records = (within = byId("view")) => [...within.querySelectorAll(".record")];

const folds = (record) => [...record.querySelectorAll("[aria-expanded]")];
const isUnfolded = (fold) => fold.ariaExpanded === "true";
const named = (label) => records().find((record) => record.ariaLabel === label);

export function presentPlace() {
  const place = { feeds: {}, unfolded: {}, inView: [], scrolled: scrollY };
  for (const list of byId("view").querySelectorAll("[data-feed]")) {
    const labels = records(list).map((record) => record.ariaLabel);
    place.feeds[list.dataset.feed] = { length: labels.length, last: labels.slice(-LAST_RECORDS) };
  }
  for (const record of records()) {
    const { top, bottom } = record.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) place.inView.push([record.ariaLabel, top]);
    if (folds(record).length) place.unfolded[record.ariaLabel] = folds(record).map(isUnfolded);
    if (record.contains(document.activeElement)) {
      place.focused = { label: record.ariaLabel, action: document.activeElement.dataset.action };
    }
  }
  return place;
}

export function returnTo({ unfolded, inView, scrolled, focused }) {
  for (const record of records()) {
    folds(record).forEach((fold, at) => {
      const wasUnfolded = unfolded[record.ariaLabel]?.[at];
      if (wasUnfolded !== undefined && wasUnfolded !== isUnfolded(fold)) fold.click();
    });
  }
  // At the very top, what is new should come into view. Further down, it should not move what is being read.
  const [label, top] = (scrolled && inView.find(([each]) => named(each))) || [];
  if (label) scrollBy(0, named(label).getBoundingClientRect().top - top);
  else scrollTo(0, scrolled);
  const record = focused && named(focused.label);
  (record?.querySelector(`[data-action="${focused.action}"]`) ?? record)?.focus({ preventScroll: true });
}

export function keepPlace(visit) {
  try {
    sessionStorage.setItem(visit, JSON.stringify(presentPlace()));
  } catch {
    // The browser's storage is full or switched off.
  }
}

export function keptPlace(visit) {
  try {
    return JSON.parse(sessionStorage.getItem(visit)) ?? NOWHERE;
  } catch {
    return NOWHERE;
  }
}
