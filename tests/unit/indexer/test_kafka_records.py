import json

import pytest

from indexer.kafka import sighting_of


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"type": "search", "query": "a", "user": 7}, ("search", "0/1", "signed", "7", 1e9)),
        (
            {"type": "click", "query": "a", "id": 0, "time": "2020-09-13T12:26:40"},
            ("click", 0, "declared", "", 1.6e9),
        ),
        ({"user_query": "a", "query_id": "q", "client_id": "c"}, ("search", "q", "declared", "c", 1e9)),
        (
            {"action_name": "add_to_cart", "user_query": "a", "timestamp": 1.6e12},
            ("click", "0/1", "declared", "", 1.6e9),
        ),
    ],
)
def test_only_a_user_that_the_producer_names_is_trusted(record, expected):
    event, *rest = sighting_of(json.dumps(record).encode(), "0/1", 1e9, 2e9)
    assert (event.type, event.id, *rest) == expected


@pytest.mark.parametrize(
    "value", [b"", b"\xff", b"1", b"{}", b'{"user_query": 5}', b'{"user_query": "a", "time": {"a": 1}}']
)
def test_a_malformed_record_is_a_value_error(value):
    with pytest.raises(ValueError):  # noqa: PT011
        sighting_of(value, "0/1", 1e9, 2e9)
