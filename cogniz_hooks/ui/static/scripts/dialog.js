// Ask before acting, in a dialog that keeps the focus and then gives it back.

import { here } from "./address.js";
import { post } from "./api.js";
import { element, fill } from "./dom.js";
import { announce } from "./notice.js";
import { failure } from "./pieces.js";

/** Ask, post `fields()` to the API, and say how it went. A "memory-changed" event follows a success. */
export async function carryOut(action, { id }, fields, question) {
  const { project } = here();
  const result = await ask({ ...question, act: () => post(action, { project, id, ...fields() }) });
  if (!result) return;
  announce(result.said);
  document.dispatchEvent(new CustomEvent("memory-changed", { detail: { action, id } }));
}

/** Resolves to what `act` returned, or to nothing if the user declined. With no `act`, it only informs. */
export function ask({ title, body, verb, act, isDestructive = false }) {
  const opener = document.activeElement;
  const problem = element("div");
  const decline = element(
    "button",
    { type: "button", click: () => dialog.close() },
    act ? "Cancel" : "Close",
  );
  const agree = act && element(isDestructive ? "button.danger" : "button.primary", verb);
  const content = element("div.content", { tabindex: 0, role: "group", "aria-label": "Details" }, body);
  const form = element(
    "form",
    { submit },
    element("h2", { id: "dialog-title" }, title),
    content,
    problem,
    element("footer", decline, agree),
  );
  const dialog = element("dialog", { "aria-labelledby": "dialog-title", keydown }, form);
  const typed = () => JSON.stringify([...new FormData(form)]);
  const untouched = typed();
  let acting = Promise.resolve();

  // A browser lets a page refuse "cancel" only once in a row, so the key itself is stopped too.
  function keydown(event) {
    if (event.key === "Escape" && !event.isComposing) stayIfSomethingWouldBeLost(event);
    keepFocusInside(event);
  }

  function stayIfSomethingWouldBeLost(event) {
    if (decline.disabled) {
      event.preventDefault(); // Closing would not call the action off, and would hide how it went.
    } else if (typed() !== untouched) {
      event.preventDefault();
      fill(problem, element("p.banner", { role: "alert" }, "This is not saved yet. Cancel discards it."));
    }
  }

  function submit(event) {
    event.preventDefault();
    if (agree.hasAttribute("aria-disabled")) return;
    agree.setAttribute("aria-disabled", true);
    agree.textContent = "Working…";
    decline.disabled = true;
    fill(problem);
    acting = act().then(succeeded, failed);
  }

  function succeeded(result) {
    dialog.close();
    return result;
  }

  function failed(error) {
    agree.removeAttribute("aria-disabled");
    agree.textContent = verb;
    decline.disabled = false;
    fill(problem, failure(error));
  }

  dialog.addEventListener("cancel", stayIfSomethingWouldBeLost);
  document.body.append(dialog);
  dialog.showModal();
  (dialog.querySelector("textarea") ?? decline).focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      opener?.focus();
      resolve(acting);
    });
  });
}

function keepFocusInside(event) {
  const stops = [...event.currentTarget.querySelectorAll("[tabindex], a, input, textarea, button:enabled")];
  const [from, to] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (event.key === "Tab" && event.target === from) {
    event.preventDefault();
    to.focus();
  }
}
