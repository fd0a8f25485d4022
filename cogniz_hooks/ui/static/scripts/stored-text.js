// A memory's text: prose, diffs and failed commands, with the words that a search matched.

import { element } from "./dom.js";

const MOST_LINES = 14;
const LINE_LENGTH = 100;
const LINE_STYLES = {
  Changed: { "+": "added", "-": "removed" },
  Failed: { "!": "error" },
};
const VERBATIM = new Set(["Changed", "Failed", "Ran", "Passed"]);

export function storedText(parts, { marks = [], isWhole = false } = {}) {
  const shown = parts.map((part) => {
    const body = VERBATIM.has(part.label) ? listing(part, marks) : prose(part.text, marks);
    const label = part.label && element("span.label", part.label);
    return element("div.part", { "data-label": part.label }, label, isWhole ? body : folded(body, part.text));
  });
  return element("div.parts", shown);
}

/** Exactly as it is, for text that an agent or a back end was given. */
export function exactText(text, { isWhole = false } = {}) {
  const block = element("pre.exact", text);
  return isWhole ? block : folded(block, text);
}

export function marked(text, marks = []) {
  if (!marks.length) return text;
  const pieces = text.split(/([\p{L}\p{M}\p{N}_]+)/u);
  return pieces.map((piece) => (marks.includes(piece) ? element("mark", piece) : piece));
}

function prose(text, marks) {
  // The backticks stay in the text, so that a copy of it is faithful.
  const tick = () => element("span.tick", "`");
  const pieces = text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((piece, at) => {
    return at % 2 ? element("code", tick(), marked(piece, marks), tick()) : marked(piece, marks);
  });
  return element("p.prose", pieces);
}

function listing({ label, text }, marks) {
  const [head, ...lines] = text.split("\n");
  const styleOf = (line) => LINE_STYLES[label]?.[line[0]] ?? "plain";
  return element(
    "div.listing",
    element("div.head", marked(head, marks)),
    lines.map((line) => element(`div.line.${styleOf(line)}`, marked(line, marks))),
  );
}

function folded(body, text) {
  const lines = text.split("\n").reduce((sum, line) => sum + 1 + Math.floor(line.length / LINE_LENGTH), 0);
  if (lines <= MOST_LINES) return body;
  const frame = element("div.folded", body);
  const toggle = ({ target }) => {
    const isFolded = frame.classList.toggle("folded");
    target.setAttribute("aria-expanded", !isFolded);
    target.textContent = isFolded ? "Show all" : "Show less";
  };
  const button = element(
    "button.link",
    { type: "button", "aria-expanded": false, click: toggle },
    "Show all",
  );
  return element("div", frame, button);
}
