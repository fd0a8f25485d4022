// What stands around every view: the projects, the navigation, warnings, and the filters' suggestions.

import { here, linkTo } from "./address.js";
import { Stopped, get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { offer } from "./filters.js";
import { failure, warning } from "./pieces.js";
import { number } from "./wording.js";

let projects = [];
let current = null;
let drawnStatus = "";

export async function loadProjects() {
  projects = await get("projects");
  drawProjects();
}

export async function drawOverview(project, signal) {
  current = await get("overview", { project }, signal);
  document.title = `${current.name} · cogniz-hooks`;
  drawProjects();
  offer(current);
  drawCount("proposed", current.proposed_rules, "proposed");
}

/** Resolves to a text that differs whenever the status does, or to nothing if there is no news of it. */
export async function drawStatus() {
  const { project } = here();
  const status = await get("status", { project }).catch((error) => ({ error }));
  if (project !== here().project) return;
  // Any other fault makes the view fail too, and is reported there.
  const stopped = status.error instanceof Stopped && status.error;
  if (Boolean(stopped) !== byId("stopped").hasChildNodes())
    fill(byId("stopped"), stopped && failure(stopped));
  if (stopped) return;
  if (JSON.stringify(status) === drawnStatus) return drawnStatus;
  drawnStatus = JSON.stringify(status);
  const { limitation, is_paused, undelivered, faults = [] } = status;
  drawCount("undelivered", undelivered, "to go");
  fill(
    byId("warnings"),
    limitation &&
      warning(`${limitation}. You can read and forget its memories, but not correct, share or check them`),
    is_paused && warning("this project is paused: nothing is captured until `cogniz-hooks resume`"),
    faults.map(warning),
  );
  return drawnStatus;
}

function drawCount(id, count, words) {
  byId(id).hidden = !count;
  fill(byId(id), count && `${number(count)} ${words}`);
}

export function drawNavigation(shownView) {
  for (const link of document.querySelectorAll("nav a")) {
    link.href = linkTo({ view: link.dataset.view });
    link.ariaCurrent = link.dataset.view === shownView ? "page" : null;
  }
}

function drawProjects() {
  const listed =
    !current || projects.some((each) => each.id === current.id) ? projects : [current, ...projects];
  const option = ({ id, name, fault }) => element("option", { value: id }, name, fault && " (unreadable)");
  fill(byId("project"), listed.map(option));
  byId("project").value = here().project || current?.id;
}
