// What must my agent follow? The rules in force, those proposed, and those withdrawn.

import { get } from "./api.js";
import { carryOut } from "./dialog.js";
import { element } from "./dom.js";
import { buttons, emptyState, facts, labelled, link, memoryLink, record, section, tag } from "./pieces.js";
import { storedText } from "./stored-text.js";
import { shortSession, time } from "./wording.js";

export const title = "Rules";
export const lead = "Said once, and given to every session until you withdraw it.";
export const filters = [];

const STATES = {
  accepted: ["in force", "good"],
  received: ["in force, not accepted by you", "plain"],
  proposed: ["proposed", "unsure"],
  rejected: ["not in force", "plain"],
  withdrawal: ["not in force", "plain"],
};
const NEW_RULE = { id: "", text: "", commands: [], files: [] };

export const ruleState = ({ state }) => tag(...STATES[state]);

export async function draw({ project }, { signal }) {
  const { items, can_change } = await get("rules", { project }, signal);
  const list = (...states) => {
    const found = items.filter((rule) => states.includes(rule.state));
    return (
      found.length > 0 &&
      element(
        "div.feed",
        found.map((rule) => ruleCard(rule, can_change)),
      )
    );
  };
  const advice = "Correct your agent and it keeps what should last, or add a rule here";
  return {
    summary: can_change && element("button.primary", { click: () => edit(NEW_RULE) }, "Add a rule"),
    content: [
      section("Proposed", "No agent is given one of these until you accept it", list("proposed")),
      section(
        "In force",
        "In every brief, and again at the command or file that it names",
        list("accepted", "received"),
      ),
      section("Withdrawn or turned down", "These are not proposed again", list("rejected")),
      items.length === 0 && emptyState("There are no rules yet", advice),
    ],
  };
}

function ruleCard(rule, canChange) {
  const codes = (values) =>
    element(
      "p.ties",
      values.map((value) => element("code", value)),
    );
  const node = record(
    `rule ${rule.short_id}`,
    element(
      "header",
      element(
        "span.kind",
        { "data-kind": "rule" },
        rule.everywhere ? "in all your projects" : "in this project",
      ),
      facts(time(rule.created_at, { withDay: true }), rule.owner && `${rule.owner}’s`, rule.agent),
      element(
        "span.tags",
        rule.blocks && tag("refuses the call", "bad"),
        rule.overridden_by ? tag("overridden here") : ruleState(rule),
      ),
    ),
    wording(rule),
    rule.overridden_by && element("p.relation", element("b", "Instead: "), rule.overridden_by.summary),
    rule.commands.length > 0 && labelled("Commands", codes(rule.commands)),
    rule.files.length > 0 && labelled("Files", codes(rule.files)),
    rule.sources.length > 0 && labelled("You said", rule.sources.map(quotation)),
    element("footer", facts(memoryLink(rule)), canChange && buttons(actionsFor(rule), rule)),
  );
  node.dataset.id = rule.id;
  return node;
}

const wording = (rule) => storedText([{ label: "", text: rule.text }]);

function quotation({ words, session, at }) {
  const itsSession = session && link(`session ${shortSession(session)}`, { session });
  const source = element("figcaption", facts(at && time(at, { withDay: true }), itsSession));
  return element("figure.quotation", element("p.prose", words), source);
}

function actionsFor({ state, is_a_teammates }) {
  const actions = {};
  if (state !== "accepted") actions[state === "rejected" ? "Restore" : "Accept"] = accept;
  if (!is_a_teammates) actions.Edit = edit;
  if (state !== "rejected") actions[state === "proposed" ? "Never" : "Withdraw"] = reject;
  return actions;
}

function accept(rule) {
  const where = rule.everywhere ? "in all your projects" : "in this project";
  return carryOut("accept-rule", rule, () => ({}), {
    title: `Accept rule ${rule.short_id}?`,
    body: [element("p", `Agents will be given it as your instruction, ${where}.`), wording(rule)],
    verb: "Accept",
  });
}

function reject(rule) {
  const isProposed = rule.state === "proposed";
  let effect = "Agents will no longer be given it. You can restore it.";
  if (isProposed) effect = "It will not be proposed again.";
  if (rule.is_a_teammates) effect = `Your agents will no longer be given it. It stays ${rule.owner}’s rule.`;
  return carryOut("reject-rule", rule, () => ({}), {
    title: `${isProposed ? "Turn down" : "Withdraw"} rule ${rule.short_id}?`,
    body: [element("p", effect), wording(rule)],
    verb: isProposed ? "Turn down" : "Withdraw",
    isDestructive: true,
  });
}

function edit(rule) {
  const area = (name, rows, value, more) => element("textarea", { name, rows, ...more }, value);
  const box = (name) => element("input", { name, type: "checkbox", ...(rule[name] && { checked: "" }) });
  const text = area("text", 3, rule.text, { required: "" });
  const commands = area("commands", 2, rule.commands.join("\n"), { placeholder: "pip install" });
  const files = area("files", 2, rule.files.join("\n"), { placeholder: "migrations/**" });
  const [everywhere, blocks] = [box("everywhere"), box("blocks")];
  const lines = ({ value }) =>
    value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const fields = () => ({
    text: text.value,
    commands: lines(commands),
    files: lines(files),
    everywhere: everywhere.checked,
    blocks: blocks.checked,
  });
  return carryOut("save-rule", rule, fields, {
    title: rule.id ? `Edit rule ${rule.short_id}` : "Add a rule",
    body: [
      element(
        "p",
        rule.id
          ? "Once saved, it is in force as your instruction."
          : "A rule for this project is for its team too.",
      ),
      element("label", element("span", "The rule"), text),
      element("label", element("span", "Show it again at these commands, one a line"), commands),
      element("label", element("span", "And before these files are changed, one pattern a line"), files),
      element("label.choice", blocks, element("span", "Refuse those commands and changes")),
      element("label.choice", everywhere, element("span", "In all my projects")),
    ],
    verb: "Save rule",
  });
}
