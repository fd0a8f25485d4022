"""Failures that the user can act on. Anything else is a bug."""


class Fault(Exception):
    """The message is one line that names the cause and, where there is one, the fix."""


class ConfigFault(Fault):
    pass


class StoreFault(Fault):
    pass


class GitFault(Fault):
    """git did not answer a question that we cannot do without."""
