// Numbers, times and messages as the page words them.

import { element } from "./dom.js";

export const number = (value) => value.toLocaleString("en");

export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const kindName = (kind) => kind.replace("_", "-");

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const shortSession = (session) => session.replace(/([0-9a-f]{8})-[0-9a-f-]{27}$/, "$1");

/** One of our own messages, with its commands set as code. */
export function sentence(text) {
  const ended = /[.?]$/.test(text) ? text : `${text}.`;
  return ended.split("`").map((piece, at) => (at % 2 ? element("code", piece) : piece));
}

export const reason = (text) => sentence(capitalised(text));

export function midnight(daysAgo) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
}

export function dayName(moment) {
  const date = new Date(moment);
  if (date.toDateString() === midnight(0).toDateString()) return "Today";
  if (date.toDateString() === midnight(1).toDateString()) return "Yesterday";
  const year = date.getFullYear() === midnight(0).getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { weekday: "short", day: "numeric", month: "short", year });
}

export function time(moment, { withDay = false } = {}) {
  const date = new Date(moment);
  const clock = date.toLocaleTimeString(undefined, { timeStyle: "short" });
  const attributes = { datetime: moment, title: date.toLocaleString() };
  return element("time", attributes, withDay ? `${dayName(moment)}, ${clock}` : clock);
}
