// Draw the view that the address names, and again whenever it, a memory or the state of syncing changes.

import { drawActivity } from "./activity.js";
import { amend, here, linkTo, visitName } from "./address.js";
import { Stopped } from "./api.js";
import { byId, fill } from "./dom.js";
import * as files from "./files-view.js";
import { showFilters, whenFiltersChange } from "./filters.js";
import * as injections from "./injections-view.js";
import { listenForKeys } from "./keyboard.js";
import * as memories from "./memories-view.js";
import { failure } from "./pieces.js";
import { NOWHERE, keepPlace, keptPlace, presentPlace, records, returnTo } from "./place.js";
import * as rules from "./rules-view.js";
import * as sessions from "./sessions-view.js";
import { drawNavigation, drawOverview, drawStatus, loadProjects } from "./surroundings.js";
import * as sync from "./sync-view.js";

const VIEWS = { memories, sessions, files, rules, injections, sync };
const BETWEEN_STATUS_CHECKS = 2000;
const UNDELIVERED = '[data-upload]:not([data-upload=""], [data-upload="uploaded"], [data-upload="unsent"])';

// The entry of the browser's history that the view shows. Empty while another is being drawn.
let shownVisit = "";
// The status as it was just before the view was read.
let statusOfTheView;

const viewName = () => (Object.hasOwn(VIEWS, here().view) ? here().view : "memories");

/** Each call cancels the one before it, so that a slow answer never replaces a newer one. */
function latestOnly(work) {
  let controller;
  return (...given) => {
    controller?.abort();
    controller = new AbortController();
    return work(controller.signal, ...given);
  };
}

/** Without a `place` it stays where the user is, who may scroll on while it is fetched. */
const drawView = latestOnly(async (signal, place) => {
  byId("view").ariaBusy = true;
  // First, so that whatever is delivered after the view was read counts as a change.
  const status = await drawStatus();
  const drawn = await VIEWS[viewName()]
    .draw(here(), { signal, place: place ?? presentPlace() })
    .catch((error) => ({ error, content: failure(error) }));
  if (signal.aborted) return;
  const isAnnounced = drawn.error instanceof Stopped && byId("stopped").hasChildNodes();
  if (place || !isAnnounced) {
    place ??= presentPlace();
    fill(byId("summary"), drawn.summary);
    fill(byId("view"), !isAnnounced && drawn.content);
    returnTo(place);
  }
  shownVisit = visitName();
  statusOfTheView = status;
  byId("view").ariaBusy = false;
});

// Whatever makes these fail makes the view fail too, and is reported there.
const drawSurroundings = latestOnly((signal) =>
  Promise.allSettled([drawOverview(here().project, signal), drawActivity(here().project, signal)]),
);

function leave() {
  if (shownVisit) keepPlace(shownVisit);
  shownVisit = "";
}

function arrive(place = keptPlace(visitName())) {
  const view = VIEWS[viewName()];
  fill(byId("title"), view.title);
  fill(byId("lead"), view.lead);
  drawNavigation(viewName());
  showFilters(view);
  drawSurroundings();
  return drawView(place);
}

function refresh() {
  drawSurroundings();
  return shownVisit ? drawView() : arrive();
}

function go(address, query = "") {
  leave();
  history.pushState({ query }, "", linkTo(address));
  return arrive();
}

async function follow(place) {
  leave();
  await arrive(place);
  if (document.activeElement === document.body) byId("title").focus({ preventScroll: true });
}

/** The focus stays on the button that was pressed, or goes to the record that took a removed one's place. */
async function afterAChange({ detail: { action, id } }) {
  const position = records().findIndex((each) => each.dataset.id === id);
  if (action === "forget" && here().memory === id) amend({ memory: "" });
  await refresh();
  if (document.activeElement !== document.body) return;
  (records()[position] ?? records().at(-1) ?? byId("title")).focus();
}

/** An upload ends, or fails, some time after the change that queued it. */
async function watchStatus() {
  const status = !document.hidden && (await drawStatus());
  const isIdle = !document.querySelector("dialog") && byId("view").ariaBusy !== "true";
  const isAffected = viewName() === "sync" || document.querySelector(UNDELIVERED);
  if (status && status !== statusOfTheView && isIdle && isAffected) await drawView();
  setTimeout(watchStatus, BETWEEN_STATUS_CHECKS);
}

function search() {
  if (viewName() !== "memories") go({});
  byId("query").focus();
  byId("query").select();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => follow());
addEventListener("pagehide", () => shownVisit && keepPlace(shownVisit));
document.addEventListener("click", ({ target }) => {
  // A link to the present address fires no "hashchange", yet should end a search.
  if (target.closest("a")?.hash !== location.hash) return;
  amend({ query: "" });
  follow(NOWHERE);
});
document.addEventListener("memory-changed", afterAChange);
byId("project").addEventListener("change", ({ target }) => {
  go({ view: here().view, project: target.value }, here().query);
});
byId("refresh").addEventListener("click", refresh);
byId("skip").addEventListener("click", () => byId("title").focus());
whenFiltersChange(() => drawView(NOWHERE));
listenForKeys({ search, refresh });

await arrive();
setTimeout(watchStatus, BETWEEN_STATUS_CHECKS);
// Last, since it counts the memories of every store.
await loadProjects().catch((error) => byId("warnings").append(failure(error)));
