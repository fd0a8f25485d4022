// Keys that work anywhere outside a field or a dialog.

import { byId } from "./dom.js";
import { whenAnswered } from "./filters.js";
import { dismiss } from "./notice.js";

export function listenForKeys({ search, refresh }) {
  const keys = { "/": search, r: refresh, j: () => move(1), k: () => move(-1), Escape: dismiss };
  document.addEventListener("keydown", (event) => {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (isModified || document.querySelector("dialog")) return;
    if (event.target === byId("query") && ["Enter", "ArrowDown"].includes(event.key) && !event.isComposing) {
      event.preventDefault();
      moveToTheResults();
    } else if (keys[event.key] && !event.target.matches("input, select")) {
      event.preventDefault();
      keys[event.key]();
    }
  });
}

async function moveToTheResults() {
  if ((await whenAnswered()) && document.activeElement === byId("query")) move(1);
}

function move(step) {
  const stops = [...document.querySelectorAll("#view .record, #view .more:not([hidden])")];
  const at = stops.findIndex((each) => each.contains(document.activeElement));
  const next = stops[at < 0 ? 0 : at + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
