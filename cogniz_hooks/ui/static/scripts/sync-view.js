// What left this machine? The state of syncing, the backlog, and what a back end holds.

import { get } from "./api.js";
import { element } from "./dom.js";
import { feed, inOrder } from "./feed.js";
import { emptyState, facts, kindBadge, memoryLink, record, tag, warning } from "./pieces.js";
import { exactText } from "./stored-text.js";
import { counted, kindName, number, sentence, time } from "./wording.js";

export const title = "Uploads";
export const lead = "What a back end holds of this project, and what is waiting to go.";

const RULES = {
  changes: "Notes and code changes",
  turns: "Notes and whole turns",
  team: "Only what is for the team",
};

const SEARCHES =
  "Not listed here: a trigger keyword or an explicit search with no good local match sends some of its redacted words too, except to a team server. Searching on this page sends nothing.";

const total = (byUrl) => Object.values(byUrl).reduce((sum, count) => sum + count, 0);

export async function draw({ project }, { signal }) {
  const state = await get("sync", { project }, signal);
  const list = (name, parameters, drawItem) =>
    feed(name, { project, ...parameters }, { arrange: inOrder((each) => drawItem(each, state)), signal });
  const [refused, waiting, held] = await Promise.all([
    list("backlog", { refused: true }, queued),
    list("backlog", { refused: false }, queued),
    list("held", {}, uploaded),
  ]);
  const isUntouched = !refused && !waiting && !held;
  return {
    content: [
      (state.url || !isUntouched) && figures(state),
      state.url && element("p.aside", SEARCHES),
      state.faults.map(warning),
      section("Refused", "Set aside, so that the rest can go. `cogniz-hooks sync` tries them again", refused),
      section("Waiting", "Sent in the background, oldest first. `cogniz-hooks sync` sends them now", waiting),
      section("Held by the back end", "The text as it was uploaded", held),
      isUntouched && nothingThere(state),
    ],
  };
}

function nothingThere({ url }) {
  const [heading, advice] = url
    ? [
        "The back end holds nothing from here",
        "New memories go from now on. `cogniz-hooks sync --all` sends the older ones too",
      ]
    : [
        "Nothing leaves this machine",
        "No back end is connected or holds a copy. `cogniz-hooks login` connects one",
      ];
  return emptyState(heading, advice);
}

function figures(state) {
  const figure = (name, ...value) => element("div", element("dt", name), element("dd", value));
  const account = [
    state.user && ` as ${state.user}`,
    state.remote_project && `, project ${state.remote_project}`,
  ];
  return element(
    "dl.figures",
    figure("Back end", state.url ? [element("code", state.url), account] : "None in use"),
    figure("Held there", counted(total(state.held), "record")),
    figure("Undelivered", number(total(state.undelivered))),
    state.url && figure("Last sync", state.last_sync ? time(state.last_sync, { withDay: true }) : "Never"),
    state.url && figure("What goes", RULES[state.upload]),
  );
}

function section(heading, advice, list) {
  return (
    list &&
    element("section.feed", element("h2.heading", heading), element("p.aside", sentence(advice)), list)
  );
}

function queued(entry, state) {
  const when = ["Queued: ", time(entry.at, { withDay: true })];
  const remarks = [
    entry.refusal && element("p.relation.bad", element("b", "Refused: "), entry.refusal),
    !entry.is_deletion &&
      entry.may_have_arrived &&
      element("p.aside", "It was sent with no answer, so it may have arrived."),
  ];
  if (!entry.is_deletion) return outgoing(entry, state, when, remarks);
  return record(
    `deletion ${entry.id}`,
    element("header", kindBadge("deletion"), facts(when)),
    element(
      "p",
      "Memory ",
      element("code", entry.id),
      ` is forgotten here, and still to be deleted at ${entry.url}.`,
    ),
    remarks,
  );
}

const uploaded = (copy, state) => outgoing(copy, state, time(copy.at, { withDay: true }));

function outgoing(item, state, when, remarks = []) {
  return record(
    `${kindName(item.kind)} ${item.short_id}`,
    element(
      "header",
      kindBadge(item.kind),
      facts(when, item.url !== state.url && item.url),
      element("span.tags", extent(item)),
    ),
    item.text && exactText(item.text),
    remarks,
    item.text && element("details", element("summary", "Sent with it"), exactText(item.footer)),
    element("footer", facts(memoryLink(item), item.audience === "team" ? "for the team" : "for me")),
  );
}

function extent(item) {
  if (item.is_from_elsewhere) return tag("came from the back end");
  if (!item.text) return tag("none of it goes any more");
  if (!item.is_whole) return tag("only its changes", "good");
  return !item.is_upper_bound || item.audience === "team"
    ? tag("all of its text")
    : tag("at most this text", "unsure");
}
