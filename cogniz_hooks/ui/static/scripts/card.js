// One memory, with where it came from, whether it still holds, and what can be done with it.

import { correct, forget, share } from "./actions.js";
import { linkTo } from "./address.js";
import { element } from "./dom.js";
import { facts, kindBadge, memoryLink, record, tag } from "./pieces.js";
import { marked, storedText } from "./stored-text.js";
import { kindName, number, time } from "./wording.js";

const AUDIENCES = { local: "this machine only", me: "for me", team: "for the team" };
const UPLOAD_STATES = {
  unsent: "not sent to them",
  waiting: "waiting to upload",
  refused: "upload refused",
  uploaded: "uploaded",
};

export function card(memory, { withDay = false, inSession = false } = {}) {
  const { freshness, times_quoted } = memory;
  const origin = inSession ? [] : [memory.author, memory.agent, memory.branch];
  const node = record(
    `${kindName(memory.kind)} ${memory.short_id}`,
    element(
      "header",
      kindBadge(memory.kind),
      facts(time(memory.created_at, { withDay }), ...origin),
      element(
        "span.tags",
        memory.is_open && tag("under way", "unsure"),
        memory.is_replaced && tag("corrected, no longer recalled"),
        memory.disputed_by && tag(`disputed by ${memory.disputed_by}`, "bad"),
        freshness && tag(freshness.label, freshness.tone),
      ),
    ),
    storedText(memory.parts, { marks: memory.marks }),
    files(memory),
    memory.corrects &&
      relation(memory.corrects.owner === memory.owner ? "Corrects" : "Disputes", memory.corrects),
    memory.corrections.map((each) =>
      relation(each.owner === memory.owner ? "Corrected in" : "Disputed in", each),
    ),
    element(
      "footer",
      facts(
        memoryLink(memory),
        AUDIENCES[memory.audience],
        UPLOAD_STATES[memory.upload],
        times_quoted && `quoted ${times_quoted > 1 ? `${number(times_quoted)} times` : "once"}`,
      ),
      element("span.actions", Object.entries(actionsFor(memory)).map(button)),
    ),
  );
  node.dataset.id = memory.id;
  node.classList.toggle("replaced", memory.is_replaced);
  return node;

  function button([name, act]) {
    const attributes = {
      "aria-label": `${name} ${memory.short_id}`,
      "data-action": name,
      click: () => act(memory),
    };
    return element("button.quiet", attributes, name);
  }
}

function files(memory) {
  const inDiffs = memory.parts
    .filter((part) => part.label === "Changed")
    .map((part) => part.text.split("\n")[0]);
  const others = memory.files.filter((path) => !inDiffs.includes(path));
  const link = (file) => element("a", { href: linkTo({ file }) }, marked(file, memory.marks));
  return others.length > 0 && element("p.files", others.map(link));
}

function relation(verb, other) {
  const author = other.author && ` by ${other.author}`;
  return element("p.relation", element("b", verb), " ", memoryLink(other), author, ": ", other.summary);
}

function actionsFor(memory) {
  return { Correct: correct, ...(memory.cannot_share ? {} : { Share: share }), Forget: forget };
}
