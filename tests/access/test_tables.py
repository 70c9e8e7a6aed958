"""What DynamoDB's documentation says can happen, made to happen."""

import json
from contextlib import suppress
from io import BytesIO

import pytest
from botocore.awsrequest import AWSResponse
from hypothesis import given
from hypothesis import strategies as st
from urllib3 import HTTPResponse

from frontdesk import aws
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.tables import (
    ABSENT,
    CLIENT_CONFIG,
    PRESENT,
    ConditionFailed,
    Delete,
    PrimaryKey,
    Put,
    Table,
    Update,
    make_cursor,
    read_cursor,
)
from tests.access.support import dynamodb_fails, dynamodb_says


@pytest.fixture
def table(gateway):
    return gateway.services.work_table


def test_an_item_comes_back_as_it_went_in(table):
    item = {"pk": "p", "sk": "检索", "n": -3, "x": 1e-7, "yes": True, "deep": {"a": [None, ""]}}
    table.put(item | {"absent": None})
    assert table.get(PrimaryKey("p", "检索")) == item


def test_bytes_are_refused_since_the_client_would_not_convert_them(table):
    with pytest.raises(TypeError, match="cannot hold a bytes"):
        table.put({"pk": "p", "sk": "s", "raw": b"\0"})


@pytest.mark.parametrize(("region", "domain"), [("eu-west-1", "amazonaws.com"), ("cn-north-1", "amazonaws.com.cn")])
def test_a_call_is_signed_for_the_regions_endpoint(monkeypatch, region, domain):
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_DYNAMODB"):
        monkeypatch.delenv(name, raising=False)
    client = aws.client("dynamodb", session=aws.new_session(region=region), **CLIENT_CONFIG)
    sent = []

    def answer_without_sending(request, **details):
        sent.append(request)
        return AWSResponse(request.url, 200, {}, HTTPResponse(BytesIO(b"{}"), preload_content=False))

    client.meta.events.register("before-send", answer_without_sending)
    Table(client, "work").transact(Delete(PrimaryKey("p", "s")))
    [request] = sent
    assert request.url == f"https://dynamodb.{region}.{domain}/"
    assert f"/{region}/dynamodb/aws4_request".encode() in request.headers["Authorization"]
    assert json.loads(request.body).keys() == {"TransactItems", "ClientRequestToken"}


def test_paging_passes_the_1_mb_limit_and_expired_items(table):
    for number in range(8):
        table.put({"pk": "p", "sk": f"a#{number}", "fill": "x" * 300_000, "ttl": 1 if number in {2, 7} else None})
    first = table.page("p", "a#", limit=5)
    rest = table.page("p", "a#", limit=1, cursor=first.cursor)
    assert ("".join(item["sk"][2:] for item in first.items + rest.items), rest.cursor) == ("013456", None)


def test_more_than_a_hundred_keys_and_repeated_ones_can_be_read_at_once(table):
    table.transact(*(Put({"pk": "p", "sk": str(number)}) for number in (0, 150)))
    keys = [PrimaryKey("p", str(number)) for number in (150, *range(200))]
    assert list(table.get_many([*keys, PrimaryKey("p", ""), PrimaryKey("p", "x" * 1025)])) == [
        PrimaryKey("p", "150"),
        PrimaryKey("p", "0"),
    ]


def test_a_batch_that_comes_a_little_at_a_time_is_read_to_its_end(gateway, table):
    def one_item(action, request):
        first, *rest = request.get_json(force=True)["RequestItems"][table.name]["Keys"]
        left = {table.name: {"Keys": rest}} if rest else {}
        return dynamodb_says({"Responses": {table.name: [first]}, "UnprocessedKeys": left})

    gateway.emulator.intercept = one_item
    keys = [PrimaryKey("p", str(number)) for number in range(10)]
    assert list(table.get_many(keys)) == keys


def test_a_failed_transaction_leaves_every_item_as_it_was(table):
    items = [{"pk": "p", "sk": name, "n": 1} for name in ("added to", "deleted", "untouched")]
    table.transact(*map(Put, items))
    with pytest.raises(ConditionFailed):
        table.transact(
            Update(PrimaryKey("p", "added to"), add={"n": 1}),
            Delete(PrimaryKey("p", "deleted")),
            Delete(PrimaryKey("q", "s"), PRESENT),
        )
    assert list(table.each("p")) == items


def test_an_expired_item_does_not_block_a_new_one(table):
    table.put({"pk": "p", "sk": "s", "ttl": 1})
    table.put({"pk": "p", "sk": "s", "owner": "second"}, ABSENT)
    with pytest.raises(ConditionFailed) as failed:
        table.transact(Update(PrimaryKey("p", "other"), add={"n": 1}), Put({"pk": "p", "sk": "s"}, ABSENT))
    assert (failed.value.index, failed.value.item["owner"], table.get(PrimaryKey("p", "other"))) == (1, "second", None)


@pytest.mark.parametrize("reason", ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"])
def test_a_transaction_cancelled_for_a_passing_reason_is_sent_again(gateway, table, reason):
    faults = [dynamodb_fails("TransactionCanceledException", CancellationReasons=[{"Code": "None"}, {"Code": reason}])]
    gateway.emulator.intercept = lambda action, _: faults and faults.pop()
    table.transact(Put({"pk": "p", "sk": "s"}), Update(PrimaryKey("p", "count"), add={"n": 1}))
    assert (faults, table.get(PrimaryKey("p", "count"))["n"]) == ([], 1)


def test_a_conflict_that_lasts_ends_in_503(gateway, table, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    gateway.emulator.intercept = lambda action, _: dynamodb_fails("TransactionConflictException")
    with pytest.raises(StorageUnavailable):
        table.put({"pk": "p", "sk": "s"})


@given(st.text(max_size=40), st.text())
def test_a_cursor_works_in_its_own_list_only_and_no_text_breaks_it(rest, junk):
    cursor = make_cursor("mine", "a#", f"a#{rest}")
    assert read_cursor("mine", "a#", cursor) == f"a#{rest}"
    for pk, prefix in (("theirs", "a#"), ("mine", "b#")):
        with pytest.raises(Problem, match="not from this list"):
            read_cursor(pk, prefix, cursor)
    with suppress(Problem):
        assert read_cursor("mine", "a#", junk).startswith("a#")
