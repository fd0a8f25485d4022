// What does it remember? A timeline by session, the results of a search, or one memory.

import { get } from "./api.js";
import { card } from "./card.js";
import { element } from "./dom.js";
import { byDay, feed } from "./feed.js";
import { periodName, valuesOf } from "./filters.js";
import { emptyState, facts, link, sessionLinks } from "./pieces.js";
import { counted, shortSession } from "./wording.js";

export const title = "Memories";
export const lead = "What your agents did and what you wrote down, checked against the code as it is now.";

const NARROWING = ["when", "kind", "agent", "author", "branch", "file"];
export const filters = ["query", ...NARROWING];

const everything = () => link("Show all memories", {});

export async function draw(address, { signal, place }) {
  const { project, session, memory, query } = address;
  const narrowing = valuesOf(NARROWING, address);
  const isFiltered = Object.values(narrowing).some(Boolean);
  if (memory) return oneMemory({ project, id: memory }, signal);
  const found = query.trim() && (await get("search", { project, query, ...narrowing }, signal));
  if (found && !found.is_a_listing) return results(found, isFiltered);
  const arrange = byDay((each) => each.created_at, bySession);
  const [period, timeline] = await Promise.all([
    found ? `, ${found.period}` : periodName(address, signal),
    feed("timeline", { project, session, query, ...narrowing }, { arrange, signal, place }),
  ]);
  if (!session && !isFiltered && !found) return { content: timeline ?? nothingYet() };
  const isByName = address.agent || address.branch || address.file;
  const advice = isByName
    ? "An agent or a branch is given by its whole name; a file by its name, its path or a folder"
    : "Try a longer period, or fewer filters";
  const subject = session ? `Session ${shortSession(session)}` : "Filtered";
  return {
    summary: [
      `${subject}${period}. `,
      facts(...(session ? sessionLinks(session, "memories") : []), everything()),
    ],
    content: timeline ?? emptyState("No memory passes these filters", advice),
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
  const itsSession = session && [link("Show its session", { session }), " · "];
  return { summary: [`Memory ${short_id}. `, itsSession, everything()], content: dated(items) };
}

function results({ items, searched_for, period, is_cut_short }, isFiltered) {
  const count = `${is_cut_short ? "The best " : ""}${counted(items.length, "match", "matches")}`;
  const advice = isFiltered ? "Try other words, or fewer filters" : "Try other words, or a file’s name";
  const words = searched_for.trim() && ` for “${searched_for.trim()}”`;
  return {
    summary: [`${count}${words}${period && `, ${period}`}. `, everything()],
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
  const name = element("h3", link(`Session ${shortSession(session)}`, { session }));
  const injections = link("injections", { view: "injections", session });
  return element("section.session", element("header", name, facts(author, agent, branch, injections)));
}
