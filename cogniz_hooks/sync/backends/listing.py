"""Read what is new in a paged listing, with as few calls as its unknown order allows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cogniz_hooks.sync.backends.base import Incoming, Target


class Page(NamedTuple):
    records: list[Incoming]
    size: int  # Counts unreadable records too, which still take a place in the listing.


def read_listing(
    target: Target, page_at: Callable[[int], Page], page_size: int, *, everything: bool
) -> Iterator[list[Incoming]]:
    """The memo holds the listing's length. Without it, as after a broken reading, every page is read."""
    former_length = target.memo.get("listed", 0)
    target.memo["listed"] = 0
    may_skip = former_length > 0 and not everything
    seen: set[str] = set()
    offset = new_count = 0
    page = page_at(0)
    while True:
        ids = [record.remote_id for record in page.records]
        new_ids = [remote_id for remote_id in ids if not target.was_listed(remote_id)]
        yield page.records
        # A server that ignores the offset gives the same page again.
        if page.size < page_size or seen.issuperset(ids):
            target.memo["listed"] = offset + page.size
            return
        seen.update(ids)
        new_count += len(new_ids)
        offset += page_size
        if may_skip and ids[-1] not in new_ids:
            if _runs_newest_first(page):
                target.memo["listed"] = former_length + new_count
                return
            may_skip = False
            near_the_end = former_length - page_size // 2
            if near_the_end > offset:
                page = page_at(near_the_end)
                # Unless it starts with a known record, deletions have moved the end, and we would miss some.
                if page.records and target.was_listed(page.records[0].remote_id):
                    offset = near_the_end
                    continue
        page = page_at(offset)


def _runs_newest_first(page: Page) -> bool:
    times = [record.stored_at or 0 for record in page.records]
    return times[0] > times[-1] and times == sorted(times, reverse=True)
