// What does it remember? A timeline by session, the results of a search, or one memory.

import { FILTERS, linkTo } from "./address.js";
import { get } from "./api.js";
import { card } from "./card.js";
import { element } from "./dom.js";
import { byDay, feed } from "./feed.js";
import { emptyState, facts } from "./pieces.js";
import { counted, shortSession } from "./wording.js";

export const title = "Memories";
export const lead = "What your agents did and what you wrote down, checked against the code as it is now.";

const everything = () => element("a", { href: linkTo({}) }, "Show all memories");

export async function draw(place, { signal, atLeast }) {
  const { project, session, memory, query } = place;
  const filters = Object.fromEntries(FILTERS.map((name) => [name, place[name]]));
  const isFiltered = Object.values(filters).some(Boolean);
  if (memory) return oneMemory({ project, id: memory }, signal);
  if (query.trim()) return results({ project, query, ...filters }, isFiltered, signal);
  const arrange = byDay((each) => each.created_at, bySession);
  const timeline = await feed("timeline", { project, session, ...filters }, { arrange, signal, atLeast });
  if (!session && !isFiltered) return { content: timeline ?? nothingYet() };
  return {
    summary: [session ? `Session ${shortSession(session)}. ` : "Filtered. ", everything()],
    content:
      timeline ??
      emptyState(
        "No memory passes these filters",
        "An agent or a branch is given by its whole name; a file by its name, its path or a folder",
      ),
  };
}

function nothingYet() {
  const advice =
    "Run `cogniz-hooks install` and work with your agent as usual, or bring in this project’s past with `cogniz-hooks import`";
  return emptyState("Nothing is remembered yet", advice);
}

async function oneMemory(parameters, signal) {
  const { items } = await get("memory", parameters, signal);
  const [{ short_id, session }] = items;
  const itsSession = session && [element("a", { href: linkTo({ session }) }, "Show its session"), " · "];
  return { summary: [`Memory ${short_id}. `, itsSession, everything()], content: dated(items) };
}

async function results(parameters, isFiltered, signal) {
  const { items, searched_for, is_cut_short } = await get("search", parameters, signal);
  const count = `${is_cut_short ? "The best " : ""}${counted(items.length, "match", "matches")}`;
  const advice = isFiltered ? "Try other words, or fewer filters" : "Try other words, or a file’s name";
  return {
    summary: [`${count} for “${searched_for.trim()}”. `, everything()],
    content: items.length ? dated(items) : emptyState("Nothing matches", advice),
  };
}

const dated = (memories) =>
  element(
    "div.feed",
    memories.map((each) => card(each, { withDay: true })),
  );

/** Sessions that ran side by side are each kept together, at the place of their latest memory. */
function bySession(list) {
  const groups = new Map();
  return (memory) => {
    if (!memory.session) return list.appendChild(card(memory));
    if (!groups.has(memory.session)) {
      groups.set(memory.session, { first: memory, node: list.appendChild(sessionGroup(memory)) });
    }
    const { first, node } = groups.get(memory.session);
    const inSession = ["author", "agent", "branch"].every((name) => memory[name] === first[name]);
    return node.appendChild(card(memory, { inSession }));
  };
}

function sessionGroup({ session, author, agent, branch }) {
  const name = element("h3", element("a", { href: linkTo({ session }) }, `Session ${shortSession(session)}`));
  return element("section.session", element("header", name, facts(author, agent, branch)));
}
