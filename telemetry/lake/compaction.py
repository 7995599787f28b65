"""Folds a lake's small files into larger ones, beside readers, publishers and other compactions.

The new manifest replaces only those that were read. Two compactions at once leave rows twice, which readers drop like
any repeat. What is replaced is deleted by a later compaction, when no reader can still be using it.
"""

import re
import time
from collections import defaultdict

from telemetry.clock import present_us
from telemetry.lake import parquet
from telemetry.lake.manifests import (
    DATA_NAME,
    GRACE_SECONDS,
    Manifest,
    combine,
    manifest_times,
    read_manifest,
)
from telemetry.lake.places import Place

_SMALL_BYTES = 64 * 2**20
_FEW_MANIFESTS = 100
_IDLE_US = 30 * 86_400 * 10**6  # a store that has not published for this long has probably gone


def compact_lake(place: Place) -> tuple[int, int]:
    """Returns the number of files that were folded, and of those that were deleted."""
    deleted = _delete_expired(place)
    lake = combine(place, manifest_times(place))
    groups = _small_files(lake)
    if groups or len(lake.replaces) > _FEW_MANIFESTS:
        with parquet.drafting(place) as (duck, draft):
            for folder, names in groups.items():
                rows = f"select distinct * from ({parquet.select_files(place.local(names))})"
                parquet.write(duck, draft, rows, folder)
                for name in names:
                    del lake.files[name]
            for publisher in lake.publishers.values():
                if present_us() - publisher.published_us > _IDLE_US:
                    publisher.tokens = {}
            draft.commit(lake)
    return sum(map(len, groups.values())), deleted


def _small_files(lake: Manifest) -> dict[str, list[str]]:
    by_folder = defaultdict(list)
    for name, file in lake.files.items():
        if file.size < _SMALL_BYTES:
            by_folder[name.rpartition("/")[0]].append(name)
    return {folder: names for folder, names in by_folder.items() if len(names) > 1}


def _delete_expired(place: Place) -> int:
    """Deletes manifests that were replaced long ago, and old data that no other manifest names."""
    data, manifests = place.listing("data"), manifest_times(place)
    if not manifests:
        return 0
    # The lake's own times bound this machine's clock, which may be ahead.
    expiry = min(time.time(), max(manifests.values())) - GRACE_SECONDS
    parts = {name: read_manifest(place, name) for name in manifests}
    expired = {each for name, part in parts.items() if manifests[name] < expiry for each in part.replaces} & set(parts)
    named = {each for name, part in parts.items() if name not in expired for each in part.files}
    unused = [name for name, at in data.items() if at < expiry and name not in named and re.match(DATA_NAME, name)]
    place.remove(sorted(expired))
    place.remove(unused)
    return len(expired) + len(unused)
