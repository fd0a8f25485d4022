// The search box and the filters beside it.

import { FILTERS, amend, here } from "./address.js";
import { byId, element, fill } from "./dom.js";
import { kindName } from "./wording.js";

const PAUSE_IN_TYPING = 90;

const form = byId("filters");

export function showFilters(isWanted) {
  form.hidden = !isWanted;
  for (const name of ["query", ...FILTERS]) form.elements[name].value = here()[name];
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
  let timer, drawing;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    const isSearch = target.id === "query";
    amend({
      memory: "",
      ...(isSearch ? { session: "", query: target.value } : { [target.name]: target.value.trim() }),
    });
    clearTimeout(timer);
    // One at a time: the server finishes even a cancelled search, so fast typing would pile them up.
    const mine = setTimeout(async () => {
      await drawing;
      if (timer === mine) drawing = redraw();
    }, PAUSE_IN_TYPING);
    timer = mine;
  });
}
