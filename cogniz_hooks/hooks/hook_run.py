"""What a handler is given: one event, in one project, with its store open."""

from dataclasses import dataclass

from cogniz_hooks.capture.steps import Step
from cogniz_hooks.hooks.reply import Reply
from cogniz_hooks.model.event import Event
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session


@dataclass(eq=False, repr=False)
class HookRun:
    workspace: Workspace
    store: Store
    event: Event
    reply: Reply
    step: Step | None  # What is kept of the event.
    is_saving: bool  # False during a pause.
    is_writable: bool = True  # False once the store has refused a write.
    personal: Store | None = None  # The user's own store, if there is one.

    def stores(self) -> list[Store]:
        return [self.store, self.personal] if self.personal else [self.store]

    def context(self) -> Session:
        """Whoever reads the reply. A subagent has been told nothing that its parent has."""
        if self.event.subagent:
            return Session(f"{self.event.session}/{self.event.subagent}")
        return self.store.sessions.get(self.event.session)

    def set_status(self, line: str) -> None:
        if self.workspace.settings.show_status:
            self.reply.status = line
