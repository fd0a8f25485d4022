"""The built-in exclusions, and the translation of globs for `globs.matches`."""

import os
import re
from collections.abc import Iterable

from pathspec import PathSpec

from cogniz_hooks.config.globs import Glob

_SECRET_FORMATS = ("json", "yml", "yaml", "toml", "ini", "xml", "csv", "txt", "env", "properties")

SENSITIVE = (
    *(".env*", "*.env", ".dev.vars", "*.tfvars", "*.tfstate", "*.tfstate.*", "project-config.json"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.gpg"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "kubeconfig", "service*account*.json"),
    *(".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".cogniz-hooks", ".secrets", "secrets/"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", "credentials"),
    *(f"*{name}.{ending}" for name in ("credentials", "secret", "secrets") for ending in _SECRET_FORMATS),
)

GENERATED = (
    *("node_modules/", "bower_components/", "vendor/", ".venv/", "venv/", "site-packages/"),
    *("dist/", "build/", "target/", ".next/", ".nuxt/", "__pycache__/", ".tox/", ".ipynb_checkpoints/"),
    *(".git/", "*.min.js", "*.min.css", "*.map"),
)


def compile_globs(patterns: Iterable[str], *, ignore_case: bool = False) -> list[Glob]:
    """Raises ValueError for a pattern that is no glob."""
    globs = []
    for pattern in patterns:
        # For git, `data/*` covers the subfolders too, as it never enters an excluded folder.
        line = pattern.removeprefix("./") + ("*" if pattern.endswith("/*") else "")
        for compiled in PathSpec.from_lines("gitignore", [line]).patterns:
            if compiled.regex and compiled.include is not None:
                expression = ("(?i)" if ignore_case else "") + compiled.regex.pattern
                globs.append((expression, _longest_literal(pattern), compiled.include))
    return globs


def compile_file_types(patterns: list[str] | None) -> list[Glob] | None:
    if patterns is None:
        return None
    globs: list[Glob] = []
    for pattern in patterns:
        ending = re.fullmatch(r"\*?(\.[a-z0-9]+)", pattern)
        globs += [("", ending[1], True)] if ending else compile_globs([re.sub(r"^(?=\.\w+$)", "*", pattern)])
    return globs


def compile_directory_pattern(pattern: str) -> list[Glob]:
    """These match absolute paths, so one that is not absolute may start at any depth."""
    pattern = os.path.expanduser(pattern).replace(os.sep, "/")
    return compile_globs([pattern if pattern.startswith(("/", "**")) else f"**/{pattern}"])


def _longest_literal(pattern: str) -> str:
    plain = re.split(r"[\[\\]", pattern.strip().removeprefix("!").removeprefix("./"))[0]
    return max(re.split(r"[*?/]", plain), key=len).lower()
