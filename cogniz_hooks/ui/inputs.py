"""What each request may say."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat

from cogniz_hooks.store.browsing import NEWEST, Position

PAGE_LENGTH = 30
_LARGEST_INTEGER = 2**63 - 1

Name = Annotated[str, Field(max_length=1000)]
Number = Annotated[int, Field(ge=0, le=_LARGEST_INTEGER)]


class InProject(BaseModel):
    project: Name = ""  # A store's id. By default, that of the folder where the page was started.


class Days(InProject):
    # The browser says when its days begin, as it may be in another time zone.
    midnights: Annotated[
        list[FiniteFloat], Field(min_length=2, max_length=100), BeforeValidator(lambda text: text.split(","))
    ]


class TimelinePage(InProject):
    before: FiniteFloat | None = None
    before_row: Number = 0

    def position(self) -> Position:
        return NEWEST if self.before is None else (self.before, self.before_row)


def page_after(position: Position | None) -> dict[str, float] | None:
    return {"before": position[0], "before_row": position[1]} if position else None


class Filters(InProject):
    when: Name = ""  # As people type it, such as "last week".
    kind: Name = ""
    agent: Name = ""
    author: Name = ""
    branch: Name = ""
    file: Name = ""
    session: Name = ""


class Search(Filters):
    query: Annotated[str, Field(max_length=2000)]


class Timeline(Filters, TimelinePage):
    query: Annotated[str, Field(max_length=2000)] = ""  # Only the dates in it count.


class InjectionsPage(Filters):
    before: Number = _LARGEST_INTEGER


class SessionsPage(Filters):
    unfinished: bool = False
    after: Name = ""  # The id of the last session of the page before.


class FileHistory(InProject):
    file: Name  # With a line's number after a colon, if only that line is meant.
    skip: Number = 0


class Backlog(InProject):
    after: Number = 0
    refused: bool = False


class OneMemory(InProject):
    id: Name


class Correction(OneMemory):
    text: str


class RuleDraft(OneMemory):
    """With an empty id, a new rule."""

    text: str
    commands: list[str] = []
    files: list[str] = []
    blocks: bool = False
    everywhere: bool = False
