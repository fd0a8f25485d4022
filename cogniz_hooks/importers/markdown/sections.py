"""Split Markdown into sections, and tell which of them are decisions that do not stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block

from cogniz_hooks.importers.markdown.document import Section, kind_named_in, split_front_matter
from cogniz_hooks.model.memory import DECISION, NOTE


def _html_comment(state: StateBlock, line: int, end: int, is_silent: bool) -> bool:
    """Any other HTML block would swallow a heading that stands straight under a tag, as in prompt files."""
    is_a_comment = state.src.startswith("<!--", state.bMarks[line] + state.tShift[line])
    return is_a_comment and html_block(state, line, end, is_silent)


_PARSER = MarkdownIt("commonmark").disable("inline")
_PARSER.block.ruler.at("html_block", _html_comment, {"alt": ["paragraph", "reference", "blockquote"]})

_ACCEPTED = "Accepted"
# In order of precedence, since a record may list each stage that it went through.
_STATUSES = {
    "Superseded": "super[sc]eded|replaced",
    "Deprecated": "deprecated|obsoleted?|retired|outdated|archived|reverted|revoked",
    "Rejected": "rejected|declined|withdrawn|abandoned|cancell?ed|dropped|not accepted",
    _ACCEPTED: "accepted|approved|adopted|decided|implemented|active|final|done",
    "Proposed": "proposed|proposal|draft|pending|deferred|on hold|(?:in|under) (?:review|discussion)",
}
# "Rejected on 4 May" states a status, and "Rejected alternatives" does not.
_AFTER_STATUS = r"(?!\w|-\w| +(?!(?:by|on|in|as|at|for|and|with|since|after|because|due|see|until)\b)[a-z])"
_STATUS_FIELD = re.compile(r"(?:^|[|·•])[^\w\n|·•]{0,9}status[*_\"' \t]*[:|=]\s*(.*)", re.I | re.M)
_SUCCESSOR_LINE = re.compile(
    r"^[^\w\n]{0,9}(?:this \w+ (?:is|was|has been) )?super[sc]eded by\b", re.I | re.M
)
_SUCCESSOR_FIELD = re.compile(r"^superseded[-_ ]?by:[ \t\"'\[]*(?!null|none|n/a)\w", re.I | re.M)
_TITLE_TAG = re.compile(r"[\[(]([^\[\]()]+)[\])]")
_NO_LONGER_SAID = re.compile(r"~~.*?~~|<!--.*?-->|\[ \][^\n\[]*|\(.*?\)|\{.*?\}", re.S)


@dataclass
class _Heading:
    title: str
    level: int
    heading_lines: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # Up to the next heading.
    prose: str = ""  # Those lines, without code and comments.
    children: list["_Heading"] = field(default_factory=list)

    @property
    def body(self) -> str:
        return "\n".join(line.rstrip() for line in self.lines).strip()

    @property
    def topic(self) -> str:
        """The title's first word, in lower case."""
        word = re.search(r"[a-z]+", self.title.lower())
        return word[0] if word else ""

    def walk(self) -> Iterator["_Heading"]:
        yield self
        for child in self.children:
            yield from child.walk()


def plain_sections(markdown: str) -> list[Section]:
    """A section for each heading that has text under it."""
    return [_section(heading, NOTE, "") for heading in _outline(markdown).walk() if heading.body]


def sections_of_file(text: str, file_name: str) -> list[Section]:
    """The file's name or first line may say what kind they are. A decision record is one section."""
    front_matter, body = split_front_matter(text)
    status = _status_field(front_matter.replace("\n", "\n\n"))
    if _SUCCESSOR_FIELD.search(front_matter):
        status = "Superseded"
    root = _outline(body)
    topics = [heading.topic for heading in root.walk() if heading.body]
    if topics.count("context") == 1 and "decision" in topics and topics.count("status") <= 1:
        return [Section("", _record_text(root), DECISION, _if_not_standing(status or _record_status(root)))]
    kind = kind_named_in(file_name) or kind_named_in(body.lstrip().partition("\n")[0]) or NOTE
    return list(_sections_under(root, kind, status))


def _sections_under(heading: _Heading, kind: str, inherited_status: str) -> Iterator[Section]:
    if _is_a_record(heading, kind):
        status = _record_status(heading) or inherited_status
        yield Section(heading.title, _record_text(heading), DECISION, _if_not_standing(status))
        return
    status = _own_status(heading) or inherited_status
    if heading.body:
        yield _section(heading, kind, status)
    for child in heading.children:
        yield from _sections_under(child, kind, status)


def _section(heading: _Heading, kind: str, status: str) -> Section:
    text = f"{heading.title}\n{heading.body}".strip()
    return Section(heading.title, text, kind_named_in(heading.title) or kind, _if_not_standing(status))


def _outline(markdown: str) -> _Heading:
    """The tree of headings, under an untitled root that holds the text before the first."""
    lines = markdown.split("\n")
    prose = list(lines)
    starts = [(_Heading("", 0), 0, 0)]  # Each heading, the line that it starts at, and the line after it.
    tokens = _PARSER.parse(markdown)
    for number, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type in ("fence", "code_block", "html_block"):
            prose[first:end] = [""] * (end - first)
        elif token.type == "heading_open" and token.level == 0:
            title = tokens[number + 1].content.rpartition("\n")[2].strip()
            is_underlined = token.markup in ("-", "=")
            # People also draw a rule straight under a paragraph.
            if not (is_underlined and title.endswith(".")):
                starts.append((_Heading(title, int(token.tag[1])), end - 2 if is_underlined else first, end))
    ends = [first for _, first, _ in starts[1:]] + [len(lines)]
    parents: list[_Heading] = []
    for (heading, first, body_start), end in zip(starts, ends, strict=True):
        heading.heading_lines, heading.lines = lines[first:body_start], lines[body_start:end]
        heading.prose = "\n".join(prose[body_start:end])
        parents = [parent for parent in parents if parent.level < heading.level]
        if parents:
            parents[-1].children.append(heading)
        parents.append(heading)
    return starts[0][0]


def _is_a_record(heading: _Heading, kind: str) -> bool:
    """Whether the headings under this one are the parts of one decision."""
    topics = [child.topic for child in heading.children]
    if topics.count("context") == 1 and "decision" in topics:
        return True
    is_a_decision = DECISION in (kind, kind_named_in(heading.title), *topics) or "consequences" in topics
    statuses = [child for child in heading.children if child.topic == "status" and _own_status(child)]
    return is_a_decision and len(statuses) == 1


def _record_text(record: _Heading) -> str:
    lines = []
    for heading in record.walk():
        for line in heading.heading_lines + heading.lines:
            lines.append(line.lstrip("# ") if line.startswith("#") else line)
    return "\n".join(lines).strip()


def _record_status(record: _Heading) -> str:
    """Only its opening and a few of its parts count, since each option that it weighs may have a status."""
    headings = list(record.walk())
    telling = [heading for heading in headings if heading.topic == "status"]
    telling += headings[:2] + [each for each in headings if each.topic in ("metadata", "decision")]
    return next(filter(None, map(_own_status, telling)), "")


def _own_status(heading: _Heading) -> str:
    if heading.topic == "status":
        stated = _status_field(heading.title) or _status_field(heading.prose)
        return _status_in(f"{stated}\n{heading.prose}")
    if heading.title.startswith("~~") and heading.title.endswith("~~"):
        return "Deprecated"
    if _SUCCESSOR_LINE.search(heading.prose):
        return "Superseded"
    tags = "\n".join(_TITLE_TAG.findall(heading.title))
    return _status_column(heading.prose) or _status_field(heading.prose) or _status_in(tags)


def _status_column(text: str) -> str:
    """From a table of one row. A longer one is an index of other records."""
    rows = [line.split("|") for line in text.split("\n") if line.startswith("|")]
    if len(rows) != 3:
        return ""
    cells = {name.strip("* ").lower(): value for name, value in zip(rows[0], rows[2], strict=False)}
    return _status_in(cells.get("status", ""))


def _status_field(text: str) -> str:
    found = _STATUS_FIELD.search(text)
    if not found:
        return ""
    # A sentence about some other status may have been wrapped just before the word.
    goes_on_a_sentence = found[0].startswith("status") and re.search(
        r"^[^:=\n]*[a-z,]\n\Z", text[: found.start()], re.M
    )
    return "" if goes_on_a_sentence else _status_in(found[1])


def _status_in(text: str) -> str:
    stages = re.split(r"[\n,;→]|->|\. | [-–—] ", _NO_LONGER_SAID.sub("", text.lower()).replace("[x]", ""))
    for status, words in _STATUSES.items():
        if any(re.match(rf"[\W\d]*(?:{words}){_AFTER_STATUS}", stage.replace("_", " ")) for stage in stages):
            return status
    return ""


def _if_not_standing(status: str) -> str:
    return "" if status == _ACCEPTED else status
