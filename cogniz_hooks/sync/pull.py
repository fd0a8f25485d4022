"""Load what the back end lists, with as few calls as its unknown order allows."""

import time
from collections.abc import Callable

from cogniz_hooks.sync.backend import Page
from cogniz_hooks.sync.link import Link


def pull(link: Link, between: Callable[[], None], *, everything: bool = False) -> None:
    remote, remotes, size = link.remote, link.store.remotes, link.backend.page_size
    # Short cuts are only sound after a listing that was read to its end.
    known = 0 if everything else remote.listed
    remotes.update(remote, listed=0)
    seen: set[str] = set()
    offset, arrivals, has_jumped = 0, 0, False
    while True:
        between()
        page = link.backend.page(remote.project, offset)
        ids = {record.remote_id for record in page.records}
        is_new = [not remotes.was_listed(remote.url, record.remote_id) for record in page.records]
        link.take_in(page.records, was_listed=True)
        arrivals += sum(is_new)
        if has_jumped and known and (not is_new or is_new[0]):
            offset, known = size, 0  # Deletions have moved the end, so there may be a gap before here.
            continue
        if page.size < size or ids <= seen:
            listed = offset + page.size
            break
        seen |= ids
        offset += size
        if known and not is_new[-1]:
            if _runs_newest_first(page):
                listed = known + arrivals
                break
            if not has_jumped and known - size // 2 > offset:
                offset, has_jumped = known - size // 2, True
        elif has_jumped:
            known = 0
    remotes.update(remote, listed=listed, pulled_at=time.time())


def _runs_newest_first(page: Page) -> bool:
    times = [record.stored_at or 0 for record in page.records]
    return times[0] > times[-1] and times == sorted(times, reverse=True)
