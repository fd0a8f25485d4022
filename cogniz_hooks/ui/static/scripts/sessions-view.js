// What did we do, and what is open? Each session with its task and outcome.

import { element } from "./dom.js";
import { byDay, feed, inOrder } from "./feed.js";
import { periodName, valuesOf } from "./filters.js";
import { emptyState, facts, labelled, link, record, sessionLinks, tag } from "./pieces.js";
import { storedText } from "./stored-text.js";
import { counted, shortSession, time } from "./wording.js";

export const title = "Sessions";
export const lead = "Each session’s task and how it ended, on every branch and worktree.";
export const filters = ["unfinished", "when", "agent", "branch"];

export async function draw(address, { signal, place }) {
  const { project, session, unfinished } = address;
  const narrowing = { session, ...valuesOf(filters, address) };
  const arrange = byDay(
    (each) => each.last_at,
    inOrder((each) => sessionCard(each, { isAlone: Boolean(session) })),
  );
  const [period, content] = await Promise.all([
    periodName(address, signal),
    feed("sessions", { project, ...narrowing }, { arrange, signal, place }),
  ]);
  if (!Object.values(narrowing).some(Boolean)) {
    const advice = "Work with your agent as usual, or bring in its past sessions with `cogniz-hooks import`";
    return { content: content ?? emptyState("No session is remembered yet", advice) };
  }
  const heading = unfinished ? "Nothing is left open" : "No session passes these filters";
  return {
    summary: [
      `${session ? `Session ${shortSession(session)}` : "Filtered"}${period}. `,
      link("Show all sessions", { view: "sessions" }),
    ],
    content: content ?? emptyState(heading, "Try fewer filters"),
  };
}

function sessionCard(session, { isAlone }) {
  const { id, tasks, unfinished } = session;
  const taskList = element(
    "ol.tasks",
    tasks.map((each) => element("li", link(each.task, { memory: each.id }))),
  );
  const everyTask = element(
    "details",
    isAlone ? { open: "" } : {},
    element("summary", counted(tasks.length, "task")),
    taskList,
  );
  return record(
    `session ${id}`,
    element(
      "header",
      element("span.kind", { "data-kind": "turn", title: id }, session.short_id),
      facts(
        time(session.last_at),
        session.teammate,
        session.agent,
        session.branch,
        counted(session.turns, "turn"),
      ),
      element("span.tags", unfinished.length > 0 && tag("unfinished", "unsure")),
    ),
    storedText(
      [
        { label: "Task", text: session.task },
        { label: "Outcome", text: session.outcome },
        { label: "Open", text: unfinished.join("\n") },
      ].filter((part) => part.text),
    ),
    tasks.length > 1 && labelled("In all", everyTask),
    element(
      "footer",
      facts(...sessionLinks(id, "sessions")),
      element("code.command", { title: "Goes back into this session" }, session.reopen),
    ),
  );
}
