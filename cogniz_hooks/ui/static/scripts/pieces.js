// Small parts that all the views are made of.

import { linkTo } from "./address.js";
import { element } from "./dom.js";
import { kindName, reason, sentence } from "./wording.js";

export const kindBadge = (kind) => element("span.kind", { "data-kind": kind }, kindName(kind));

export const tag = (text, tone = "plain") => element(`span.tag.${tone}`, text);

export const memoryLink = ({ id, short_id }) => element("a.id", { href: linkTo({ memory: id }) }, short_id);

export const facts = (...items) =>
  element(
    "span.facts",
    items.filter(Boolean).map((item) => element("span", item)),
  );

export const emptyState = (title, advice) =>
  element("div.empty", element("h2", title), element("p", sentence(advice)));

export const warning = (text) => element("p.banner", reason(text));

export const failure = (error) => element("p.banner.bad", { role: "alert" }, reason(error.message));

export const record = (name, ...children) =>
  element("article.record", { tabindex: -1, "aria-label": name }, children);
