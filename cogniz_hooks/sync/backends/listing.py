"""Read what is new in a paged listing, with as few calls as its unknown order allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cogniz_hooks.sync.backends.base import Incoming, Site


@dataclass
class Page:
    records: list[Incoming]
    size: int  # Counts unreadable records too, which still take a place in the listing.


def read_listing(
    site: Site, page_at: Callable[[int], Page], size: int, *, everything: bool
) -> Iterator[list[Incoming]]:
    # Short cuts are only sound after a listing that was read to its end.
    known = 0 if everything else site.memo.get("listed", 0)
    site.memo["listed"] = 0
    seen: set[str] = set()
    offset, arrivals, has_jumped = 0, 0, False
    while True:
        page = page_at(offset)
        ids = {record.remote_id for record in page.records}
        is_new = [not site.was_listed(record.remote_id) for record in page.records]
        yield page.records
        arrivals += sum(is_new)
        if has_jumped and known and (not is_new or is_new[0]):
            offset, known = size, 0  # Deletions have moved the end, so there may be a gap before here.
            continue
        if page.size < size or ids <= seen:
            site.memo["listed"] = offset + page.size
            return
        seen |= ids
        offset += size
        if known and not is_new[-1]:
            if _runs_newest_first(page):
                site.memo["listed"] = known + arrivals
                return
            if not has_jumped and known - size // 2 > offset:
                offset, has_jumped = known - size // 2, True
        elif has_jumped:
            known = 0


def _runs_newest_first(page: Page) -> bool:
    times = [record.stored_at or 0 for record in page.records]
    return times[0] > times[-1] and times == sorted(times, reverse=True)
