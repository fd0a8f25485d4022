// A list that is fetched a page at a time.

import { get } from "./api.js";
import { element, fill } from "./dom.js";
import { failure } from "./pieces.js";
import { dayName } from "./wording.js";

const ENOUGH_TO_SHOW = 10;
const MOST_ADDED_SINCE = 300;

/**
 * Resolves once the first items are in, or all that the list had at `place`. `arrange` is given the list's
 * element, and returns the function that adds an item to it and returns the item's node.
 */
export async function feed(name, parameters, { arrange, signal, place, title = name, onPage }) {
  const list = element("div.feed", { "data-feed": title });
  const add = arrange(list);
  const problem = element("div");
  const more = element("button.more", { click: showMore }, "Show more");
  let next = {};
  let isLoading = false;

  // With a filter that few memories pass, the server looks only so far each time.
  async function load(isEnough) {
    const added = [];
    while (next && (added.length < ENOUGH_TO_SHOW || !isEnough(added))) {
      const page = await get(name, { ...parameters, ...next }, signal);
      onPage?.(page);
      added.push(...page.items.map(add));
      next = page.next;
    }
    more.hidden = !next;
    return added;
  }

  async function showMore() {
    if (isLoading) return;
    isLoading = true;
    fill(problem);
    try {
      const [first] = await load(() => true);
      (first ?? [...list.querySelectorAll(".record")].at(-1)).focus({ preventScroll: true });
    } catch (error) {
      fill(problem, failure(error));
    }
    isLoading = false;
  }

  function reachesAsFarAsBefore(added) {
    const { length, last } = place.feeds[title] ?? { length: 0 };
    if (!length || added.length >= length + MOST_ADDED_SINCE) return true;
    return added.length >= length && added.some((node) => last.includes(node.ariaLabel));
  }

  const added = await load(reachesAsFarAsBefore);
  return added.length ? element("div", list, problem, more) : null;
}

export const inOrder = (draw) => (list) => (item) => list.appendChild(draw(item));

/** Starts a new arrangement under a heading for each day. */
export const byDay = (momentOf, arrange) => (list) => {
  let day, add;
  return (item) => {
    const name = dayName(momentOf(item));
    if (name !== day) {
      day = name;
      add = arrange(list.appendChild(element("section.feed", element("h2.heading", name))));
    }
    return add(item);
  };
};
