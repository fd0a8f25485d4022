// The search box and the filters beside it.

import { amend, here } from "./address.js";
import { get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { kindName } from "./wording.js";

const PAUSE_IN_TYPING = 90;

const form = byId("filters");
let upToDate = Promise.resolve();

export function showFilters({ filters, placeholders = {} }) {
  form.hidden = filters.length === 0;
  for (const field of form.elements) {
    field.parentElement.hidden = !filters.includes(field.name || field.id);
    field.value = here()[field.name || field.id];
  }
  form.elements.file.placeholder = placeholders.file ?? "any";
}

/** The values of the named filters, as the API takes them. */
export const valuesOf = (names, address) => Object.fromEntries(names.map((name) => [name, address[name]]));

/** How the filter When was read, such as ", on Tue 3 Mar 2026". */
export async function periodName({ project, when }, signal) {
  return when && `, ${await get("period", { project, when }, signal)}`;
}

export function offer({ kinds, suggestions }) {
  const option = (value, label) => element("option", { value }, label);
  fill(
    form.elements.kind,
    option("", "any"),
    kinds.map((kind) => option(kind, kindName(kind))),
  );
  form.elements.kind.value = here().kind;
  for (const [name, values] of Object.entries(suggestions)) {
    fill(
      form.elements[name].list,
      values.map((value) => option(value)),
    );
  }
}

export function whenFiltersChange(redraw) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    const isSearch = target.id === "query";
    amend({
      memory: "",
      ...(isSearch ? { session: "", query: target.value } : { [target.name]: target.value.trim() }),
    });
    // One at a time: the server finishes even a cancelled search, so fast typing would pile them up.
    const pause = new Promise((resolve) => setTimeout(resolve, PAUSE_IN_TYPING));
    const mine = Promise.all([upToDate, pause]).then(() => upToDate === mine && redraw());
    upToDate = mine;
  });
}

/** Resolves once the view answers what has been typed: to true, unless more has been typed since. */
export async function whenAnswered() {
  const awaited = upToDate;
  await awaited;
  return awaited === upToDate;
}
