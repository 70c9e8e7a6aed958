"""The helpers that both halves share: messages, paging, deadlines and the reply limit."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.responses import Response

from frontdesk.deadlines import run_with_deadline
from frontdesk.paging import InvalidCursor, decode_cursor, decode_offset, encode_cursor, take_within_budget
from frontdesk.problems import Problem
from frontdesk.suggestions import did_you_mean
from frontdesk.web.app import App
from frontdesk.web.origins import any_origin
from frontdesk.web.request import BodyLimit
from tests.support.clients import Client, rpc_message


@pytest.mark.parametrize(
    ("detail", "message"),
    [
        ("no such order", "no such order. Try again."),
        ("No such order.\n", "No such order. Try again."),
        ("Did you mean 7?", "Did you mean 7? Try again."),
        ("没有这个订单。", "没有这个订单。 Try again."),
        ("订单在哪里？", "订单在哪里？ Try again."),
        ('It said "No."', 'It said "No." Try again.'),
        ("no order (7)", "no order (7). Try again."),
        ("", "Try again."),
    ],
)
def test_a_detail_and_its_resolution_never_run_together(detail, message):
    assert str(Problem(400, "FAILED", detail, "Try again.")) == message


@given(st.text(), st.text())
def test_a_cursor_gives_back_its_position_in_its_own_listing_only(listing, position):
    cursor = encode_cursor(listing, position)
    assert decode_cursor(listing, cursor) == position
    with pytest.raises(InvalidCursor):
        decode_cursor(listing + "x", cursor)


@pytest.mark.parametrize("position", [10, -1, "", "1.5", "²", "9" * 5000], ids=lambda position: str(position)[:5])
def test_an_offset_outside_the_list_is_an_invalid_cursor(position):
    assert decode_offset("list", encode_cursor("list", 9), range(10)) == 9
    with pytest.raises(InvalidCursor):
        decode_offset("list", encode_cursor("list", position), range(10))


@pytest.mark.parametrize(
    ("budget", "limit", "expected"),
    [(6, None, ([3, 2, 1], False)), (5, None, ([3, 2], True)), (1, None, ([3], True)), (9, 2, ([3, 2], True))],
)
def test_a_page_takes_what_fits_and_always_one_item(budget, limit, expected):
    assert take_within_budget([3, 2, 1], int, budget, limit=limit) == expected


def test_work_gives_its_result_or_its_error_or_times_out():
    assert run_with_deadline(lambda: 7, 30) == 7
    with pytest.raises(ZeroDivisionError):
        run_with_deadline(lambda: 1 / 0, 30)
    release = threading.Event()
    with pytest.raises(TimeoutError):
        run_with_deadline(release.wait, 0.01)
    release.set()


def test_a_suggestion_ignores_case_and_is_empty_if_nothing_is_close():
    assert did_you_mean("INPUTSCHEME", ["inputSchema", "mode"]) == "Did you mean inputSchema?"
    assert did_you_mean("zebra", ["inputSchema", "mode"]) == ""


def test_a_reply_over_the_limit_is_refused_in_the_clients_own_form_but_head_gets_its_headers():
    client = Client(App(lambda request: Response(b"x" * 11), any_origin, BodyLimit(1000, ""), reply_limit=10))
    assert client.get("/big").json()["code"] == "REPLY_TOO_LARGE"
    reply = client.post("/mcp", json=rpc_message("resources/read")).json()
    assert (reply["id"], reply["error"]["data"]["code"]) == (1, "REPLY_TOO_LARGE")
    head = client.head("/big")
    assert (head.status_code, head.headers["content-length"], head.content) == (200, "11", b"")
