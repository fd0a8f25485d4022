"""Call the product inside the test's own process, on a scratch machine. It spares many starts of Python."""

from contextlib import contextmanager

import pytest

from cogniz_hooks.capture.store_access import open_store
from cogniz_hooks.project.workspace import open_workspace


@contextmanager
def workspace_of(project):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (project.machine.env | project.env).items():
            patch.setenv(name, value)
        yield open_workspace(str(project.root))


@contextmanager
def opened(project):
    with workspace_of(project) as workspace, open_store(workspace) as store:
        yield workspace, store
