// What came of an action. It stays until dismissed, since it may say where a copy survives.

import { byId, element, fill } from "./dom.js";
import { sentence } from "./wording.js";

export function announce(sentences) {
  const lines = sentences.map((each) => element("p", sentence(each)));
  fill(byId("notice"), element("div", lines), element("button.quiet", { click: dismiss }, "Dismiss"));
}

export function dismiss() {
  if (byId("notice").contains(document.activeElement)) byId("title").focus({ preventScroll: true });
  fill(byId("notice"));
}
