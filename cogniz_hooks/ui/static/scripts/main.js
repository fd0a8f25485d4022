// Draw the view that the address names, and again whenever it or a memory changes.

import { drawActivity } from "./activity.js";
import { amend, here, linkTo } from "./address.js";
import { byId, fill } from "./dom.js";
import { showFilters, whenFiltersChange } from "./filters.js";
import { listenForKeys } from "./keyboard.js";
import * as memories from "./memories-view.js";
import { failure } from "./pieces.js";
import { drawNavigation, drawOverview, loadProjects } from "./surroundings.js";
import * as sync from "./sync-view.js";
import * as injections from "./injections-view.js";

const VIEWS = { memories, injections, sync };

const viewName = () => (Object.hasOwn(VIEWS, here().view) ? here().view : "memories");
const records = () => [...byId("view").querySelectorAll(".record")];

/** Each call cancels the one before it, so that a slow answer never replaces a newer one. */
function latestOnly(work) {
  let controller;
  return (...given) => {
    controller?.abort();
    controller = new AbortController();
    return work(controller.signal, ...given);
  };
}

const drawView = latestOnly(async (signal, atLeast = 0) => {
  byId("view").ariaBusy = true;
  const drawn = await VIEWS[viewName()]
    .draw(here(), { signal, atLeast })
    .catch((error) => ({ content: failure(error) }));
  if (signal.aborted) return;
  fill(byId("summary"), drawn.summary);
  fill(byId("view"), drawn.content);
  byId("view").ariaBusy = false;
});

// Whatever makes these fail makes the view fail too, and is reported there.
const drawSurroundings = latestOnly((signal) =>
  Promise.allSettled([drawOverview(here().project, signal), drawActivity(here().project, signal)]),
);

function arrive() {
  const view = VIEWS[viewName()];
  fill(byId("title"), view.title);
  fill(byId("lead"), view.lead);
  drawNavigation(viewName());
  showFilters(view === memories);
  drawSurroundings();
  return drawView();
}

function refresh() {
  drawSurroundings();
  return drawView(records().length);
}

function go(place, query = "") {
  history.pushState({ query }, "", linkTo(place));
  return arrive();
}

async function follow() {
  await arrive();
  scrollTo(0, 0);
  if (document.activeElement === document.body) byId("title").focus();
}

/** The focus goes back to the button that was pressed, or to the memory that took a forgotten one's place. */
async function afterAChange({ detail: { action, id } }) {
  const place = records().findIndex((each) => each.dataset.id === id);
  if (action === "forget" && here().memory === id) amend({ memory: "" });
  await refresh();
  const same = records().find((each) => each.dataset.id === id);
  const button = same?.querySelector(`[data-action="${action}" i]`);
  (button ?? records()[place] ?? records().at(-1) ?? byId("title")).focus();
}

function search() {
  if (viewName() !== "memories") go({});
  byId("query").focus();
  byId("query").select();
}

addEventListener("hashchange", follow);
document.addEventListener("click", ({ target }) => {
  // A link to the present address fires no "hashchange", yet should end a search.
  if (target.closest("a")?.hash !== location.hash) return;
  amend({ query: "" });
  follow();
});
document.addEventListener("memory-changed", afterAChange);
byId("project").addEventListener("change", ({ target }) => {
  go({ view: here().view, project: target.value }, here().query);
});
byId("refresh").addEventListener("click", refresh);
byId("skip").addEventListener("click", () => byId("title").focus());
whenFiltersChange(() => drawView());
listenForKeys({ search });

await arrive();
// Last, since it counts the memories of every store.
await loadProjects().catch((error) => fill(byId("warnings"), failure(error)));
