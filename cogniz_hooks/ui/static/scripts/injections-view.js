// What did it tell my agent? Each injection, with what led to it.

import { linkTo } from "./address.js";
import { element } from "./dom.js";
import { byDay, feed, inOrder } from "./feed.js";
import { emptyState, facts, kindBadge, memoryLink, record } from "./pieces.js";
import { exactText, storedText } from "./stored-text.js";
import { counted, kindName, shortSession, time } from "./wording.js";

export const title = "Injections";
export const lead =
  "What was put into an agent’s context, and why. Tokens are an estimate, at four characters each.";

const REASONS = {
  brief: "A session began, so it was briefed",
  keyword: "The prompt had a trigger keyword",
  "first prompt": "A confident match for a session’s first prompt",
  "later prompt": "A very confident match for a later prompt",
  error: "A command failed in a way that was fixed before",
  "file or command": "The agent touched a file or command that a memory names",
  "MCP recall": "The agent searched",
  "MCP get": "The agent asked for memories by id",
  "MCP review": "A review against the project’s rules was asked for",
};

export async function draw({ project }, { signal, atLeast }) {
  const arrange = byDay((each) => each.at, inOrder(injection));
  const advice = "When a session starts or a prompt matches a memory, what your agent is given appears here";
  const content = await feed("injections", { project }, { arrange, signal, atLeast });
  return { content: content ?? emptyState("No agent has been told anything yet", advice) };
}

function injection({ number, at, session, agent, reason, characters, estimated_tokens, ...told }) {
  const itsSession =
    session && element("a", { href: linkTo({ session }) }, `session ${shortSession(session)}`);
  const row = (label, ...body) =>
    element("div.part", element("span.label", label), element("div.stack", body));
  return record(
    `injection ${number}`,
    element("header", kindBadge(reason), facts(time(at), REASONS[reason])),
    told.prompt && storedText([{ label: "Prompt", text: told.prompt }]),
    told.is_prompt_forgotten && row("Prompt", element("p.aside", "Its turn has been forgotten.")),
    row(
      "Quoted",
      told.quotations.length
        ? told.quotations.map(quotation)
        : element("p.aside", "What was quoted has been forgotten."),
    ),
    element(
      "footer",
      facts(agent, itsSession),
      facts(counted(characters, "character"), `about ${counted(estimated_tokens, "token")}`),
    ),
  );
}

function quotation(quoted) {
  const source = element("figcaption", facts(memoryLink(quoted), kindName(quoted.kind), quoted.author));
  return element("figure.quotation", source, exactText(quoted.text));
}
