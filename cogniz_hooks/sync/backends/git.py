"""A git remote as a back end: one ref for a project, with a JSON file for each memory.

A push replaces the commit that was fetched or else fails, and is then made anew on top of the other
writer's. So nothing is ever merged, and no history that has been dropped comes back.
"""

import json
import os
import random
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from cogniz_hooks.config.settings import FOLDER, IS_OWN_REMOTE, IS_PERSONAL, WHOLE_REPOSITORY
from cogniz_hooks.model.memory import ID_PATTERN, ME, TEAM
from cogniz_hooks.sync.backends.base import (
    Backend,
    Blocked,
    Incoming,
    Outgoing,
    Question,
    Receipt,
    RecordsLost,
    RemoteFault,
    Target,
    Unreachable,
)
from cogniz_hooks.sync.backends.git_address import own_remote_at
from cogniz_hooks.sync.backends.git_clone import Clone, File, Outrun, Rejected, Tip
from cogniz_hooks.sync.backends.scope import name_for, tag_of
from cogniz_hooks.system.json_fields import JsonObject, parse_object, text_in
from cogniz_hooks.system.text import digest

TEAM_REF = "refs/cogniz-hooks/team"
_REF_OF_A_TEAM = r"refs/(heads/)?cogniz-hooks/(team|folders/.*|projects/.*)"

_MEMORIES, _FORGOTTEN = "memories/", "forgotten/"
_README = """# Memories

cogniz-hooks keeps a JSON file here for each memory, and the id of each that was forgotten.
It rewrites this history, so do not build on it.
"""
_MAX_FILE_BYTES = 1_000_000
_PAGE_LENGTH = 500
_MOST_TRIES = 12
# Dropping the history makes everyone fetch all files again, so a larger ref does it less often.
_SHORTEST_HISTORY, _FILES_FOR_EACH_COMMIT = 8, 50
_MOST_REFS_IN_ONE_ANSWER = 2000


class RefRefused(Blocked):
    """The host takes no such ref, but may take a branch."""


def ref_of(project: str, options: Mapping[str, str]) -> str:
    """No ref's name starts with another's, since each is fetched by a pattern."""
    if options.get(FOLDER) == WHOLE_REPOSITORY:
        return TEAM_REF
    if FOLDER in options:
        group, name = "folders", options[FOLDER]
    else:
        group, name = "me" if IS_PERSONAL in options else "projects", project
    return f"refs/cogniz-hooks/{group}/{name_for(name).partition('--')[0]}-{tag_of(name)}"


def as_branch(ref: str) -> str:
    return ref.replace("refs/", "refs/heads/", 1)


def is_a_teams_ref(ref: str) -> bool:
    return bool(re.fullmatch(_REF_OF_A_TEAM, ref))


class Git(Backend):
    """The memo holds the commit that has been taken in, and what is known of the host."""

    has_feed = True
    is_idempotent = True
    pulls_first = True
    batch_size = 5000
    keeps_after_forgetting = (
        "Forgetting rewrites the ref's history. The git host may keep the text until it collects garbage, "
        "and so may its backups and any old clone or mirror of that ref."
    )

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._is_personal = IS_PERSONAL in target.options
        self.has_claimed_authors = not self._is_personal
        self.ref = ""  # Known after a fetch.
        self._tip = ""  # The ref's commit.
        self._pointed_at = ""  # The same, unless someone has put another kind of object there.
        self._has_answered = False
        self._url, self._obstacle = target.url, ""
        own_remote = own_remote_at(target.checkout, target.url) if target.checkout else None
        if self._is_personal and own_remote:
            self._obstacle = (
                f"{target.url} is this repository's remote, so nothing personal is pushed there; "
                "give `cogniz-hooks login --personal` a private one"
            )
        elif IS_OWN_REMOTE in target.options and own_remote:
            self._url = own_remote.url
        elif IS_OWN_REMOTE in target.options and target.checkout:
            self._obstacle = (
                f"{target.url} is no longer a remote of this repository; "
                "run `cogniz-hooks login --backend git`"
            )
        # One project's credentials are not for the remote of all projects.
        self._clone = Clone(target.cache, self._url, None if self._is_personal else target.checkout)

    def remote_refs(self) -> dict[str, str]:
        if self._obstacle:
            raise Blocked(self._obstacle)
        with self._clone.in_use():
            return self._clone.remote_refs()

    def check_key(self) -> str:
        self._fetch()
        return self.ref

    def projects(self) -> list[str]:
        """Those whose id can be read from their ref's name, as most can."""
        found = []
        for ref in self.remote_refs():
            project = ref.rpartition("/")[2].rpartition("-")[0]
            its_ref = ref_of(project, self.target.options)
            if ref in (its_ref, as_branch(its_ref)):
                found.append(project)
        return found

    def has_all(self, remote_ids: list[str]) -> bool:
        """With none to look for, whether the ref has come from the commit that the memo names."""
        self._fetch()
        with self._clone.in_use():
            if not remote_ids:
                return self.target.memo.get("cursor") in self._clone.history(self._tip)
            return not _lacks_any(self._clone.files(self._tip), remote_ids)

    def has_trace_of(self, memory_id: str) -> bool:
        """Its record, or its tombstone, behind which the history may still have the text."""
        return self.has_all([_name_of(memory_id)])

    def prepare(self, *, on_a_branch: bool) -> None:
        """Make the ref, unless it is there."""
        self._fetch()
        if not self._tip:
            self.ref = as_branch(self.ref) if on_a_branch else self.ref
            with suppress(Outrun), self._clone.in_use():
                self._push({}, 0, erases=False)

    def store_batch(self, records: list[Outgoing]) -> list[Receipt]:
        try:
            for attempt in range(_MOST_TRIES):
                if attempt or not self.ref:
                    self._fetch()
                with suppress(Outrun), self._clone.in_use():
                    return self._store(records)
                time.sleep(random.uniform(0, 0.1 * attempt))
        except Unreachable as fault:  # By now the records may be in the clone, or even on the remote.
            raise RemoteFault(str(fault)) from None
        raise RemoteFault(f"{self.ref} could not be updated, as it kept changing or is locked on the host")

    def find(self, memory_id: str) -> list[Incoming]:
        self._fetch()
        path = _MEMORIES + _name_of(memory_id)
        with self._clone.in_use():
            files = self._clone.files(self._tip)
            return self._read(files, [path] if path in files else [])

    def search(self, question: Question) -> list[Incoming]:
        """Nothing: each round pulls everything."""
        return []

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        self._fetch()
        tip, taken_in = self._tip, self.target.memo.get("cursor", "")
        if tip == taken_in:
            return
        with self._clone.in_use():
            files = self._clone.files(tip)
            known = self._clone.files(taken_in) if taken_in and self._clone.has(taken_in) else {}
        if _lacks_any(files, self.target.remote_ids()):
            self.target.memo["cursor"] = ""
            raise RecordsLost(f"{self.ref} was deleted or set back")
        paths = [path for path, file in files.items() if file != known.get(path)]
        for start in range(0, len(paths), _PAGE_LENGTH):
            with self._clone.in_use():
                page = self._read(files, paths[start : start + _PAGE_LENGTH])
            yield page
        self.target.memo["cursor"] = tip

    def drop_cache(self) -> None:
        self._clone.discard()

    def close(self) -> None:
        if self._has_answered and os.path.isdir(self.target.cache):
            with suppress(RemoteFault), self._clone.in_use():  # After a fault, the whole clone is gone.
                self._clone.drop_former_history(self._tip)

    def _fetch(self) -> None:
        """The branch counts only where the ref outside `refs/heads` is missing."""
        memo = self.target.memo
        if self._obstacle:
            raise Blocked(self._obstacle)
        if self._url.startswith("http") and "has few refs" not in memo:
            memo["has few refs"] = len(self.remote_refs()) <= _MOST_REFS_IN_ONE_ANSWER
        ref = ref_of(self.target.project, self.target.options)
        with self._clone.in_use():
            tips = self._clone.fetch([ref, as_branch(ref)], in_one_request=memo.get("has few refs", False))
        self.ref = as_branch(ref) if as_branch(ref) in tips and ref not in tips else ref
        self._pointed_at, self._tip = tips.get(self.ref, Tip())
        self._has_answered = True
        memo["ref"] = self.ref

    def _read(self, files: dict[str, File], paths: list[str]) -> list[Incoming]:
        """Anyone who can push may have put anything there. What is no record is passed over."""
        paths = [path for path in paths if files[path].size <= _MAX_FILE_BYTES]
        records = []
        for path, content in zip(paths, self._clone.contents([files[path] for path in paths]), strict=True):
            record = parse_object(content.removeprefix("\ufeff"))
            memory_id = text_in(record, "id")
            name = _name_of(memory_id)
            if not re.fullmatch(ID_PATTERN, memory_id):
                continue
            if path == _FORGOTTEN + name:
                records.append(Incoming(name, "", record={"id": memory_id}))
            elif path == _MEMORIES + name and _FORGOTTEN + name not in files and text_in(record, "text"):
                record["audience"] = text_in(record, "audience") if self._is_personal else TEAM
                records.append(Incoming(name, record["text"], record=record))
        return records

    def _store(self, records: list[Outgoing]) -> list[Receipt]:
        files = self._clone.files(self._tip)
        changes: dict[str, str | None] = {}
        receipts = []
        for record in records:
            name = _name_of(record.memory_id)
            is_forgotten = _FORGOTTEN + name in files
            receipts.append(Receipt(name, is_forgotten=is_forgotten or not record.text))
            if not record.text:
                if not is_forgotten:
                    changes[_FORGOTTEN + name] = _as_file({"id": record.memory_id})
                if _MEMORIES + name in files:
                    changes[_MEMORIES + name] = None
            # A record changes only when it is shared, which the user's other machines must learn.
            elif not is_forgotten and (
                _MEMORIES + name not in files or (self._is_personal and record.audience != ME)
            ):
                changes[_MEMORIES + name] = _as_file(record.record)
        erases = any(not record.text for record in records)
        if refusal := self._push(changes, len(files), erases=erases):
            for record, receipt in zip(records, receipts, strict=True):
                receipt.refusal = "" if record.text else refusal
        return receipts

    def _push(self, changes: dict[str, str | None], file_count: int, *, erases: bool) -> str:
        """Returns why what was to be erased stays in the history, if it does."""
        memo, commit, refusal = self.target.memo, self._tip, ""
        if not self._tip:
            changes = {"README.md": _README, **changes}
        if changes:
            commit = self._clone.commit(self._tip, changes)
        length = len(self._clone.history(commit))
        is_long = length > max(_SHORTEST_HISTORY, file_count // _FILES_FOR_EACH_COMMIT)
        if length > 1 and (erases or (is_long and not memo.get("keeps history"))):
            try:
                self._move_to(self._clone.without_history(commit))
                memo["keeps history"] = False
                return ""
            except Rejected as fault:
                refusal = f"its text stays in the history until forced pushes are allowed, since {fault}"
        if commit != self._tip:
            self._move_to(commit)
        if refusal:
            memo["keeps history"] = True
        return refusal

    def _move_to(self, commit: str) -> None:
        try:
            self._clone.push(commit, self.ref, replacing=self._pointed_at)
        except Rejected as fault:
            if self._tip or self.ref.startswith("refs/heads/"):
                raise
            raise RefRefused(f"{fault}; log in with --branch to use a branch instead") from None
        if self.target.memo.get("cursor", "") == self._tip:  # What we wrote need not be read back.
            self.target.memo["cursor"] = commit
        self._tip = self._pointed_at = commit


def _lacks_any(files: dict[str, File], names: list[str]) -> bool:
    return any(_MEMORIES + name not in files and _FORGOTTEN + name not in files for name in names)


def _as_file(record: JsonObject) -> str:
    return json.dumps(record, ensure_ascii=False, indent=2) + "\n"


def _name_of(memory_id: str) -> str:
    """An id that is not hexadecimal may make no safe name for a file."""
    stem = memory_id if re.fullmatch(r"[0-9a-f]{12,64}", memory_id) else f"{digest(memory_id)}-x"
    return f"{stem[:2]}/{stem}.json"
