// Keys that work anywhere outside a field or a dialog.

import { byId } from "./dom.js";
import { dismiss } from "./notice.js";

export function listenForKeys({ search }) {
  const keys = { "/": search, j: () => move(1), k: () => move(-1), Escape: dismiss };
  document.addEventListener("keydown", (event) => {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (isModified || document.querySelector("dialog")) return;
    if (event.target === byId("query") && ["Enter", "ArrowDown"].includes(event.key) && !event.isComposing) {
      event.preventDefault();
      move(1);
    } else if (keys[event.key] && !event.target.matches("input, select")) {
      event.preventDefault();
      keys[event.key]();
    }
  });
}

function move(step) {
  const stops = [...document.querySelectorAll("#view .record, #view .more:not([hidden])")];
  const at = stops.findIndex((each) => each.contains(document.activeElement));
  const next = stops[at < 0 ? 0 : at + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
