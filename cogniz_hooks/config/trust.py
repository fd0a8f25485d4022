"""Settings that decide where data goes need approval if they came with the repository."""

from pathlib import Path

from cogniz_hooks.config import ledger
from cogniz_hooks.config.backends import NO_BACKEND, SCOPES
from cogniz_hooks.config.sources import Layer
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.git import checkout_at
from cogniz_hooks.system.text import digest

_MAPPINGS = "projects.mappings"
_GUARDED = (
    *(f"cogniz.{name}" for name in ("api_key", "api_url", "backend", *SCOPES, "default_project")),
    "project_id",
)

# What is to be approved, as the user is shown it, and the token that an approval is kept under.
Question = tuple[str, str]


def is_approved(token: str) -> bool:
    return token in ledger.read(ledger.APPROVALS)


def approve(question: Question) -> None:
    with ledger.editing(ledger.APPROVALS) as approvals:
        approvals[question[1]] = question[0]


def plain_http_question(url: str) -> Question:
    return f"the key and memories travel unencrypted to {url}", digest("http", url)


def withhold_unapproved(layer: Layer, place: Place) -> tuple[Layer, Question | None]:
    """The layer without what still needs approval, and the question to ask about that."""
    guarded = _guarded_values(layer)
    if not guarded or not _came_with_repository(Path(layer.origin)):
        return layer, None
    token = digest(place.main_root, Path(layer.origin).name, sorted(guarded.items()))
    if is_approved(token):
        return layer, None
    kept = {key: value for key, value in layer.values.items() if key not in guarded}
    if _MAPPINGS in kept:
        kept[_MAPPINGS] = [{**mapping, "cogniz_project_id": ""} for mapping in kept[_MAPPINGS]]
    shown = ", ".join(
        "an API key" if key == "cogniz.api_key" else f"{key} = {value}" for key, value in guarded.items()
    )
    return Layer(layer.origin, kept), (f"{layer.origin} came with the repository and sets {shown}", token)


def _guarded_values(layer: Layer) -> dict[str, str]:
    values = layer.values
    guarded = {key: values[key] for key in _GUARDED if key in values}
    if guarded.get("cogniz.backend") == NO_BACKEND:
        del guarded["cogniz.backend"]
    if values.get("cogniz.upload") == "turns":
        guarded["cogniz.upload"] = "turns"
    if values.get("mcp.audience") == "team":
        guarded["mcp.audience"] = "team"
    for mapping in values.get(_MAPPINGS, []):
        if mapping.get("cogniz_project_id"):
            guarded[f"the project of {mapping['directory_pattern']!r}"] = mapping["cogniz_project_id"]
    return guarded


def _came_with_repository(path: Path) -> bool:
    checkout = checkout_at(str(path.parent.parent))
    if not checkout:
        return False
    status, listing, *_ = checkout.run("ls-files", "-z", "--", ":(icase).claude")
    # `.claude` itself is listed when it is a link or a submodule.
    return status != 0 or not {".claude", f".claude/{path.name}"}.isdisjoint(listing.lower().split("\0"))
