"""Settings that decide where data goes need approval if they came with the repository."""

from pathlib import Path

from cogniz_hooks.config import ledger
from cogniz_hooks.config.backends import NO_BACKEND, SCOPES
from cogniz_hooks.config.sources import Layer
from cogniz_hooks.system.git import checkout_at
from cogniz_hooks.system.text import digest

_MAPPINGS = "projects.mappings"
_GUARDED = (
    *(f"cogniz.{name}" for name in ("api_key", "api_url", "backend", *SCOPES, "default_project")),
    "project_id",
)
# These are guarded only with the value that lets more be seen.
_WIDENING = {"cogniz.upload": "turns", "mcp.audience": "team"}

# What is to be approved, as the user is shown it, and the token that an approval is kept under.
Question = tuple[str, str]


def is_approved(question: Question) -> bool:
    _, token = question
    return token in ledger.read(ledger.APPROVALS)


def approve(question: Question) -> None:
    wording, token = question
    with ledger.editing(ledger.APPROVALS) as approvals:
        approvals[token] = wording


def plain_http_question(url: str) -> Question:
    return f"the key and memories travel unencrypted to {url}", digest("http", url)


def withhold_unapproved(layers: list[Layer], root: str) -> tuple[list[Layer], list[Question]]:
    """A project's layers without what still needs approval, and the questions to ask about that."""
    usable, questions = [], []
    for layer in layers:
        guarded = _guarded_values(layer)
        question = _question(layer, guarded, root)
        if guarded and not is_approved(question) and _came_with_repository(Path(layer.origin)):
            usable.append(_without(layer, guarded))
            questions.append(question)
        else:
            usable.append(layer)
    return usable, questions


def _guarded_values(layer: Layer) -> dict[str, str]:
    values = layer.values
    guarded = {key: values[key] for key in _GUARDED if key in values}
    if guarded.get("cogniz.backend") == NO_BACKEND:
        del guarded["cogniz.backend"]
    for key, value in _WIDENING.items():
        if values.get(key) == value:
            guarded[key] = value
    for mapping in values.get(_MAPPINGS, []):
        if mapping.get("cogniz_project_id"):
            guarded[f"the project of {mapping['directory_pattern']!r}"] = mapping["cogniz_project_id"]
    return guarded


def _question(layer: Layer, guarded: dict[str, str], root: str) -> Question:
    shown = []
    for key, value in guarded.items():
        shown.append("an API key" if key == "cogniz.api_key" else f"{key} = {value}")
    token = digest(root, Path(layer.origin).name, sorted(guarded.items()))
    return f"{layer.origin} came with the repository and sets {', '.join(shown)}", token


def _without(layer: Layer, guarded: dict[str, str]) -> Layer:
    kept = {key: value for key, value in layer.values.items() if key not in guarded}
    if _MAPPINGS in kept:
        kept[_MAPPINGS] = [{**mapping, "cogniz_project_id": ""} for mapping in kept[_MAPPINGS]]
    return Layer(layer.origin, kept)


def _came_with_repository(path: Path) -> bool:
    checkout = checkout_at(str(path.parent.parent))
    if not checkout:
        return False
    listing = checkout.run("ls-files", "-z", "--", ":(icase).claude")
    if listing.status != 0:
        return True
    tracked = listing.output.lower().split("\0")
    # `.claude` itself is listed when it is a link or a submodule.
    return ".claude" in tracked or f".claude/{path.name}" in tracked
