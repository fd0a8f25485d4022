// Why is this code here? The requests and commits behind a file, or behind one of its lines.

import { get } from "./api.js";
import { element } from "./dom.js";
import { feed, inOrder } from "./feed.js";
import { emptyState, facts, kindBadge, labelled, link, memoryLink, record, tag } from "./pieces.js";
import { storedText } from "./stored-text.js";
import { shortSession, time } from "./wording.js";

export const title = "Files";
export const lead = "The request, the reasoning and the commit behind a file’s changes, or behind one line.";
export const filters = ["file"];
export const placeholders = { file: "its path, such as src/cart.py, or src/cart.py:42 for a line" };

export async function draw({ project, file }, { signal, place }) {
  if (!file) return { content: await recentFiles(project, signal) };
  let account;
  const options = { arrange: inOrder(change), signal, place, onPage: (page) => (account = page) };
  const changes = await feed("file", { project, file }, options);
  const { path, line, doubt } = account;
  return {
    summary: [
      doubt ? `${doubt} ` : `${line ? `Line ${line} of ${path}` : `${path}, newest first`}. `,
      facts(
        line && link("The whole file", { view: "files", file: path }),
        link("All memories that name it", { file: path }),
      ),
    ],
    content: changes ?? emptyState("Nothing is known of it", "No recorded turn or commit has it"),
  };
}

async function recentFiles(project, signal) {
  const paths = (await get("overview", { project }, signal)).suggestions.file;
  if (!paths.length)
    return emptyState("No change is remembered yet", "Give the path of any file of this project");
  return element(
    "section.feed",
    element("h2.heading", "Changed lately"),
    element(
      "p.files",
      paths.map((file) => link(file, { view: "files", file })),
    ),
  );
}

function change({
  at,
  turn,
  session,
  agent,
  branch,
  request,
  reasoning,
  edits,
  commit,
  commit_memory,
  freshness,
}) {
  const parts = [
    { label: "Asked", text: request },
    ...edits.map((text) => ({ label: "Changed", text })),
    { label: "Answer", text: reasoning },
  ].filter((part) => part.text);
  const hash = commit && (commit_memory ? memoryLink(commit_memory) : element("code", commit.id.slice(0, 8)));
  return record(
    turn ? `turn ${turn.short_id}` : `commit ${commit.id.slice(0, 8)}`,
    element(
      "header",
      kindBadge(turn ? "turn" : "commit"),
      facts(time(at, { withDay: true }), (turn ?? commit_memory)?.author, agent, branch),
      element("span.tags", freshness && tag(freshness.label, freshness.tone)),
    ),
    parts.length > 0 && storedText(parts),
    labelled(
      "Commit",
      commit ? element("p", hash, " ", commit.subject) : element("p.aside", "No commit is known to have it."),
    ),
    element(
      "footer",
      turn &&
        facts(
          memoryLink(turn),
          session && link(`session ${shortSession(session)}`, { view: "sessions", session }),
        ),
    ),
  );
}
