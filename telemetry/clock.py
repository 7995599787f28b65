"""Time as the store keeps it: microseconds since the epoch, in UTC."""

import time

DAY_US = 86_400_000_000


def present_us() -> int:
    return time.time_ns() // 1000
