// Correct, share and forget.

import { here } from "./address.js";
import { get } from "./api.js";
import { ask, carryOut } from "./dialog.js";
import { element } from "./dom.js";
import { announce } from "./notice.js";
import { warning } from "./pieces.js";
import { exactText, storedText } from "./stored-text.js";
import { capitalised, kindName, reason, sentence } from "./wording.js";

const READERS = {
  local: "What you write stays on this machine.",
  me: "What you write goes to your own account, if a back end is connected.",
  team: "What you write is for the team.",
};

const nameOf = (memory) => `${kindName(memory.kind)} ${memory.short_id}`;

export function correct(memory) {
  const attributes = { name: "text", rows: 6, required: "" };
  const draft = element("textarea", attributes, memory.is_written && memory.text);
  const effect = memory.owner
    ? `As this is ${memory.owner}’s, agents will be shown your correction beside it.`
    : "Agents will be given your correction in its place.";
  return carryOut("correct", memory, () => ({ text: draft.value }), {
    title: `Correct ${nameOf(memory)}`,
    body: [
      element("p", `${effect} ${READERS[memory.audience]}`),
      !memory.is_written && storedText(memory.parts),
      element("label", element("span", "What is true instead"), draft),
    ],
    verb: "Save correction",
  });
}

export async function share({ id }) {
  const [memory, { url, limitation } = {}] = (await readAnew(id)) ?? [];
  if (!memory) return;
  const obstacle = memory.cannot_share || limitation;
  if (obstacle) return ask({ title: "Nothing to share", body: element("p", reason(obstacle)) });
  const destination = url ? `goes to everyone in this project at ${url}` : "will be for the team";
  const beside = [memory.author, memory.agent, memory.branch, memory.session, ...memory.files].filter(
    Boolean,
  );
  await carryOut("share", memory, () => ({}), {
    title: `Share ${nameOf(memory)} with the team?`,
    body: [
      element("p", `All of this text ${destination}.`),
      exactText(memory.text, { isWhole: true }),
      beside.length > 0 && element("p.aside", `Sent with it: ${beside.join(", ")}`),
      !url && warning("no back end is connected for this project, so no teammate gets it yet"),
    ],
    verb: "Share all of it",
  });
}

export async function forget({ id }) {
  const [memory] = (await readAnew(id)) ?? [];
  if (!memory) return;
  await carryOut("forget", memory, () => ({}), {
    title: `Forget ${nameOf(memory)}?`,
    body: [
      element("p", "It is erased from this machine’s store. This cannot be undone."),
      memory.on_forgetting.map((each) => element("p", sentence(each))),
      memory.corrects && element("p", `${memory.corrects.short_id} will no longer be corrected by it.`),
      storedText(memory.parts),
    ],
    verb: "Forget",
    isDestructive: true,
  });
}

/** The memory and the project's status. Since it was listed, a turn may have grown or the user logged out. */
async function readAnew(id) {
  const { project } = here();
  const asked = Promise.all([get("memory", { project, id }), get("status", { project })]);
  const answers = await asked.catch((error) => announce([capitalised(error.message)]));
  if (answers && !document.querySelector("dialog")) return [answers[0].items[0], answers[1]];
}
