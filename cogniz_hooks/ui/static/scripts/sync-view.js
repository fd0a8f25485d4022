// What left this machine? The state of syncing, the backlog, and what a back end holds.

import { get } from "./api.js";
import { element } from "./dom.js";
import { feed, inOrder } from "./feed.js";
import { emptyState, facts, kindBadge, memoryLink, record, section, tag } from "./pieces.js";
import { exactText } from "./stored-text.js";
import { counted, kindName, number, sentence, time } from "./wording.js";

export const title = "Uploads";
export const lead = "What each back end holds of this project, and what is waiting to go.";
export const filters = [];

const SEARCHES =
  "Not listed here: a trigger keyword or an explicit search with no good local match sends some of its redacted words too, except to a team server or a git remote. Searching on this page sends nothing.";

const PERSONAL = "What you keep for all projects is listed under the project “Personal”.";

export async function draw({ project }, { signal, place }) {
  const { destinations } = await get("sync", { project }, signal);
  const isConnected = destinations.some((each) => each.is_in_use);
  const nameOf = (item) =>
    destinations.length > 1 && (item.is_personal ? "your personal back end" : item.url);
  const list = (title, name, parameters, drawItem) => {
    const arrange = inOrder((each) => drawItem(each, nameOf(each)));
    return feed(name, { project, ...parameters }, { arrange, signal, place, title });
  };
  const [refused, waiting, held] = await Promise.all([
    list("refused", "backlog", { refused: true }, queued),
    list("waiting", "backlog", { refused: false }, queued),
    list("held", "held", {}, uploaded),
  ]);
  const isUntouched = !refused && !waiting && !held;
  return {
    content: [
      element("div.feed", destinations.map(figures)),
      isConnected && element("p.aside", SEARCHES),
      project !== "personal" && destinations.some((each) => each.is_personal) && element("p.aside", PERSONAL),
      section("Refused", "Set aside, so that the rest can go. `cogniz-hooks sync` tries them again", refused),
      section("Waiting", "Sent in the background, oldest first. `cogniz-hooks sync` sends them now", waiting),
      section("Held by a back end", "The text as it was uploaded", held),
      isUntouched && nothingThere(isConnected),
    ],
  };
}

function nothingThere(isConnected) {
  const [heading, advice] = isConnected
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

function figures({ is_in_use, is_personal, backend, url, ref, user, remote_project, ...state }) {
  const figure = (name, ...value) => element("div", element("dt", name), element("dd", value));
  let role = is_personal ? "Your personal back end" : "This project’s back end";
  if (!is_in_use) role = "Not in use, so nothing is sent or deleted there";
  const account = [
    ref && [" in ", element("code", ref)],
    user && ` as ${user}`,
    remote_project && backend !== "git" && `, project ${remote_project}`,
  ];
  const whatGoes = is_in_use && element("p.aside", sentence(`It gets ${state.travels}`));
  return element(
    "dl.figures",
    figure(role, element("code", url), account, whatGoes),
    figure("Held there", counted(state.held, "record")),
    figure("Undelivered", number(state.undelivered)),
    is_in_use && figure("Last sync", state.last_sync ? time(state.last_sync, { withDay: true }) : "Never"),
  );
}

function queued(entry, destination) {
  const when = ["Queued: ", time(entry.at, { withDay: true })];
  const remarks = [
    entry.refusal && element("p.relation.bad", element("b", "Refused: "), entry.refusal),
    !entry.is_deletion &&
      entry.may_have_arrived &&
      element("p.aside", "It was sent with no answer, so it may have arrived."),
  ];
  if (!entry.is_deletion) return outgoing(entry, destination, when, remarks);
  return record(
    `deletion ${entry.id} at ${entry.url}`,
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

const uploaded = (copy, destination) => outgoing(copy, destination, time(copy.at, { withDay: true }));

function outgoing(item, destination, when, remarks = []) {
  return record(
    `${kindName(item.kind)} ${item.short_id} at ${item.url}`,
    element("header", kindBadge(item.kind), facts(when, destination), element("span.tags", extent(item))),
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
