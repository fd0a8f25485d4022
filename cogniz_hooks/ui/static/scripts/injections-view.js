// What did it tell my agent? The exact text of each injection, with what led to it.

import { linkTo } from "./address.js";
import { element } from "./dom.js";
import { byDay, feed, inOrder } from "./feed.js";
import { periodName, valuesOf } from "./filters.js";
import { emptyState, facts, kindBadge, labelled, link, record, sessionLinks } from "./pieces.js";
import { folded, storedText } from "./stored-text.js";
import { counted, shortSession, time } from "./wording.js";

export const title = "Injections";
export const lead =
  "Exactly what was put into an agent’s context, and why. Tokens are an estimate, at four characters each.";
export const filters = ["when", "agent", "session"];

const MOST_LINES = 60;
const REASONS = {
  brief: "A session began or was resumed, so it was briefed",
  "brief after compaction": "The session was compacted, so it was briefed again",
  keyword: "The prompt had a trigger keyword",
  "first prompt": "A confident match for a session’s first prompt",
  "later prompt": "A very confident match for a later prompt",
  error: "A command failed in a way that was fixed before",
  "file or command": "The agent touched a file or command that a memory names",
  "question about a period": "The prompt asked what was done at some time",
  "where work stopped": "The prompt asked where work had stopped",
  rule: "A subagent began, or the agent came to a command or file that a rule names",
  correction: "You seemed to correct the agent, so it was asked to keep what should last",
  refusal: "A rule that blocks refused the agent’s call",
  "MCP why": "The agent asked for the request behind some code",
  "MCP recall": "The agent searched",
  "MCP get": "The agent asked for memories by id",
  "MCP review": "A review against the project’s rules was asked for",
};
const ON_A_PROMPT = new Set([
  "keyword",
  "first prompt",
  "later prompt",
  "question about a period",
  "where work stopped",
]);

export async function draw(address, { signal, place }) {
  const { project, session } = address;
  const narrowing = valuesOf(filters, address);
  const arrange = byDay((each) => each.at, inOrder(injection));
  const [period, content] = await Promise.all([
    periodName(address, signal),
    feed("injections", { project, ...narrowing }, { arrange, signal, place }),
  ]);
  if (!Object.values(narrowing).some(Boolean)) {
    const advice =
      "When a session starts or a prompt matches a memory, what your agent is given appears here";
    return { content: content ?? emptyState("No agent has been told anything yet", advice) };
  }
  const links = [
    ...(session ? sessionLinks(session, "injections") : []),
    link("Show all injections", { view: "injections" }),
  ];
  return {
    summary: [`${session ? `Session ${shortSession(session)}` : "Filtered"}${period}. `, facts(...links)],
    content: content ?? emptyState("No injection passes these filters", "Most prompts get nothing"),
  };
}

function injection({ number, at, session, agent, reason, characters, estimated_tokens, ...told }) {
  const itsSession = session && link(`session ${shortSession(session)}`, { view: "injections", session });
  const isOnAPrompt = told.answers_the_prompt || ON_A_PROMPT.has(reason);
  const label = isOnAPrompt ? "Prompt" : "During";
  let missing = isOnAPrompt && "It was not kept, as happens during a pause.";
  if (told.is_prompt_forgotten) missing = "Its turn has been forgotten.";
  return record(
    `injection ${number}`,
    element("header", kindBadge(reason), facts(time(at), REASONS[reason])),
    told.prompt
      ? storedText([{ label, text: told.prompt }])
      : missing && labelled(label, element("p.aside", missing)),
    labelled(
      "Given",
      told.text &&
        folded(element("pre.exact", told.passages.map(passage)), told.text, { mostLines: MOST_LINES }),
      !told.is_exact &&
        element("p.aside", "Its exact text is not kept here, only the quoted lines of memories that remain."),
    ),
    element(
      "footer",
      facts(agent, told.is_to_a_subagent && "a subagent", itsSession),
      facts(counted(characters, "character"), `about ${counted(estimated_tokens, "token")}`),
    ),
  );
}

/** Where a record gives its id, that becomes a link. No character is added or changed. */
function passage({ text, is_forgotten, lead }) {
  if (is_forgotten) return element("span.forgotten", text);
  const at = lead ? text.indexOf(lead.short_id) : -1;
  if (at < 0) return text;
  const href = linkTo({ project: lead.project, memory: lead.id });
  return [text.slice(0, at), element("a", { href }, lead.short_id), text.slice(at + lead.short_id.length)];
}
