// One memory, with where it came from, whether it still holds, and what can be done with it.

import { correct, forget, share } from "./actions.js";
import { linkTo } from "./address.js";
import { element } from "./dom.js";
import { buttons, facts, kindBadge, link, memoryLink, record, tag } from "./pieces.js";
import { ruleState } from "./rules-view.js";
import { marked, storedText } from "./stored-text.js";
import { kindName, number, time } from "./wording.js";

const AUDIENCES = { local: "this machine only", me: "for me", team: "for the team" };
const UPLOAD_STATES = {
  unsent: "not sent to them",
  waiting: "waiting to upload",
  failing: "not uploaded yet, as sync is failing",
  "logged out": "not uploaded until you log in",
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
        memory.rule && !memory.is_replaced && ruleState(memory.rule),
        memory.is_open && tag("under way", "unsure"),
        memory.is_replaced && tag("corrected, no longer recalled"),
        memory.disputed_by && tag(`disputed by ${memory.disputed_by}`, "bad"),
        freshness && tag(freshness.label, freshness.tone),
      ),
    ),
    storedText(memory.parts, { marks: memory.marks, whyNoDiff: memory.why_no_diff }),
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
        memory.rule && link("Edit it under Rules", { view: "rules" }),
        times_quoted && `quoted ${times_quoted > 1 ? `${number(times_quoted)} times` : "once"}`,
      ),
      buttons(actionsFor(memory), memory),
    ),
  );
  node.dataset.id = memory.id;
  node.dataset.upload = memory.upload ?? "";
  node.classList.toggle("replaced", memory.is_replaced);
  return node;
}

function files(memory) {
  const chip = (file) => {
    const attributes = { href: linkTo({ view: "files", file }), title: "This file’s history" };
    return element("a", attributes, marked(file, memory.marks));
  };
  return memory.files.length > 0 && element("p.files", memory.files.map(chip));
}

function relation(verb, other) {
  const author = other.author && ` by ${other.author}`;
  return element("p.relation", element("b", verb), " ", memoryLink(other), author, ": ", other.summary);
}

function actionsFor(memory) {
  const actions = { Correct: correct, Share: share, Forget: forget };
  if (memory.rule) delete actions.Correct;
  if (memory.cannot_share) delete actions.Share;
  return actions;
}
