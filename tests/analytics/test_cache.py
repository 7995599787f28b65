import shutil

import pytest

from telemetry.facts import Context, Event, Request

NINE = 1_780_304_400_000_000


def request(output):
    return Request(Context("otel", session="s1"), NINE, "msg_A", "claude-opus-4-6", output_tokens=output)


def output_tokens(fleet):
    return fleet.report("spend").total["output_tokens"]


@pytest.fixture
def cached(fleet):
    fleet.store(request(5))
    assert output_tokens(fleet) == 5
    return fleet


def test_a_changed_row_is_seen(cached):
    cached.store(request(7))
    assert output_tokens(cached) == 7


def test_a_damaged_or_deleted_cache_is_rebuilt(cached):
    for file in (cached.folder / "store.db-cache").iterdir():
        content = bytearray(file.read_bytes())
        content[len(content) // 3] ^= 1
        file.write_bytes(content)
    assert output_tokens(cached) == 5
    shutil.rmtree(cached.folder / "store.db-cache")
    assert output_tokens(cached) == 5


def test_another_store_s_cache_is_not_used(cached, new_fleet):
    other = new_fleet()
    other.store(request(9))
    for sidecar in cached.folder.glob("store.db-[ws][ah][lm]"):
        sidecar.unlink()
    shutil.copy(other.db, cached.db)
    assert output_tokens(cached) == 9


def test_answers_need_no_cache(fleet):
    fleet.store(request(5))
    (fleet.folder / "store.db-cache").write_text("not a folder")
    assert output_tokens(fleet) == 5


def test_rows_on_both_sides_of_a_chunk_s_end_are_read(fleet):
    events = [Event(Context("catalyst"), NINE, "heartbeat", id=str(number)) for number in range(16_390)]
    for count in (16_383, 16_384, 16_390):
        fleet.store(*events[:count])
        assert fleet.sql("select count(distinct event_id) as n from events") == [{"n": count}]
