// What stands around every view: the projects, the navigation, warnings, and the filters' suggestions.

import { here, linkTo } from "./address.js";
import { get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { offer } from "./filters.js";
import { warning } from "./pieces.js";
import { number } from "./wording.js";

let projects = [];
let current = null;

export async function loadProjects() {
  projects = await get("projects");
  drawProjects();
}

export async function drawOverview(project, signal) {
  current = await get("overview", { project }, signal);
  const { limitation, undelivered } = current;
  document.title = `${current.name} · cogniz-hooks`;
  drawProjects();
  offer(current);
  byId("undelivered").hidden = !undelivered;
  fill(byId("undelivered"), number(undelivered), " to go");
  fill(
    byId("warnings"),
    limitation &&
      warning(`${limitation}. You can read and forget its memories, but not correct, share or check them`),
    current.is_paused && warning("this project is paused: nothing is captured until `cogniz-hooks resume`"),
  );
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
