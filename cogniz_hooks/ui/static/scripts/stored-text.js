// A memory's text: prose, diffs and failed commands, with the words that a search matched.

import { element } from "./dom.js";
import { sentence } from "./wording.js";

const MOST_LINES = 14;
const LINE_LENGTH = 100;
// So much is clear of the fold even on a narrow screen.
const ALWAYS_IN_SIGHT = { lines: 3, characters: 120 };
const LINE_STYLES = {
  Changed: { "+": "added", "-": "removed" },
  Failed: { "!": "error" },
};
const VERBATIM = new Set(["Changed", "Failed", "Ran", "Passed"]);

export function storedText(parts, { marks = [], whyNoDiff = "" } = {}) {
  const shown = parts.map((part) => {
    const body = VERBATIM.has(part.label) ? listing(part, marks) : prose(part.text, marks);
    const label = part.label && element("span.label", part.label);
    const content = folded(body, part.text, { isOpen: hasMarkOutOfSight(part.text, marks) });
    const isBare = part.label === "Changed" && !part.text.includes("\n");
    const remark = isBare && whyNoDiff && element("p.aside.remark", sentence(whyNoDiff));
    return element("div.part", { "data-label": part.label }, label, content, remark);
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

function hasMarkOutOfSight(text, marks) {
  const start = text.split("\n", ALWAYS_IN_SIGHT.lines).join("\n").slice(0, ALWAYS_IN_SIGHT.characters);
  const rest = text.slice(start.replace(/\S*$/, "").length);
  return marks.some((mark) => rest.includes(mark));
}

export function folded(body, text, { isOpen = false, mostLines = MOST_LINES } = {}) {
  const lines = text.split("\n").reduce((sum, line) => sum + 1 + Math.floor(line.length / LINE_LENGTH), 0);
  if (lines <= mostLines) return body;
  const frame = element("div", body);
  const button = element("button.link", { type: "button", click: () => show(!isOpen) });
  function show(isWanted) {
    isOpen = isWanted;
    frame.classList.toggle("folded", !isOpen);
    button.ariaExpanded = isOpen;
    button.textContent = isOpen ? "Show less" : "Show all";
  }
  show(isOpen);
  return element("div", frame, button);
}
