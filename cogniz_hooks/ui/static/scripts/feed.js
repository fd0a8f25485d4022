// A list that is fetched a page at a time.

import { get } from "./api.js";
import { element, fill } from "./dom.js";
import { failure } from "./pieces.js";
import { dayName } from "./wording.js";

const ENOUGH_TO_SHOW = 10;

/**
 * Resolves once the first items, or `atLeast` of them, are in. `arrange` is given the list's element, and
 * returns the function that adds an item to it and returns the item's node.
 */
export async function feed(name, parameters, { arrange, signal, atLeast = 0 }) {
  const list = element("div.feed");
  const add = arrange(list);
  const problem = element("div");
  const more = element("button.more", { click: showMore }, "Show more");
  let next = {};
  let isLoading = false;

  // With a filter that few memories pass, the server looks only so far each time.
  async function load(wanted) {
    const added = [];
    while (next && added.length < wanted) {
      const page = await get(name, { ...parameters, ...next }, signal);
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
      const [first] = await load(ENOUGH_TO_SHOW);
      (first ?? [...list.querySelectorAll(".record")].at(-1)).focus({ preventScroll: true });
    } catch (error) {
      fill(problem, failure(error));
    }
    isLoading = false;
  }

  const added = await load(Math.max(atLeast, ENOUGH_TO_SHOW));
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
