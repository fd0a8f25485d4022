// Small parts that all the views are made of.

import { here, linkTo } from "./address.js";
import { element } from "./dom.js";
import { kindName, reason, sentence } from "./wording.js";

export const kindBadge = (kind) => element("span.kind", { "data-kind": kind }, kindName(kind));

export const tag = (text, tone = "plain") => element(`span.tag.${tone}`, text);

export const memoryLink = ({ id, short_id, project = here().project }) =>
  element("a.id", { href: linkTo({ project, memory: id }) }, short_id);

export const link = (text, address) => element("a", { href: linkTo(address) }, text);

/** The links to all that is known of a session, without the one to `shownView`. */
export function sessionLinks(session, shownView) {
  const views = { sessions: "Its tasks", memories: "Its memories", injections: "Its injections" };
  const others = Object.entries(views).filter(([view]) => view !== shownView);
  return others.map(([view, text]) => link(text, { view, session }));
}

/** `actions` has a function for each button's name, which is given `subject`. */
export function buttons(actions, subject) {
  const button = ([name, act]) => {
    const label = `${name} ${subject.short_id}`;
    const attributes = { "aria-label": label, "data-action": name, click: () => act(subject) };
    return element("button.quiet", attributes, name);
  };
  return element("span.actions", Object.entries(actions).map(button));
}

export const labelled = (label, ...body) =>
  element("div.part", { "data-label": label }, element("span.label", label), element("div.stack", body));

export const section = (heading, advice, list) =>
  list && element("section.feed", element("h2.heading", heading), element("p.aside", sentence(advice)), list);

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
