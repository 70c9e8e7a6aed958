"""Steps that the asset tests share, and that the upload benchmark takes too."""

import hashlib
import json
import random
from base64 import b64encode
from dataclasses import replace

import httpx

from frontdesk.access.caller import ASSET_SERVICE
from tests.support.hosted import hosted

API = "/api/open/v1"
MIB = 2**20
PART = 5 * MIB
HOUR = 3600

storage = httpx.Client(trust_env=False, timeout=120)  # It has no key, as whoever holds a signed URL has none.


def random_bytes(size, seed=0):
    return random.Random(seed).randbytes(size)


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json()


def refusal(reply):
    return reply.status_code, reply.json()["code"]


def create(client, content=b"hello", **fields):
    body = {"fileName": "hello.txt", "contentBase64": b64encode(content).decode()} | fields
    return client.post(f"{API}/assets", json=body)


def listed(client, **query):
    return ok(client.get(f"{API}/assets", params=query))["assets"]


def download(asset):
    return storage.get(asset["downloadUrl"]).raise_for_status().content


def start(client, size, base=API, **fields):
    return client.post(f"{base}/uploads", json={"fileName": "talk.mp4", "size": size, "partSize": PART} | fields)


class Upload:
    def __init__(self, client, content, base=API, **fields):
        self.client = client
        self.pieces = [content[offset : offset + PART] for offset in range(0, len(content) or 1, PART)]
        self.id = ok(start(client, len(content), base, **fields))["uploadId"]
        self.route = f"{base}/uploads/{self.id}"

    def sign(self, number):
        request = {"firstPart": number, "checksums": [hashlib.sha256(self.pieces[number - 1]).hexdigest()]}
        return ok(self.client.post(f"{self.route}/parts", json=request))["parts"][0]

    def send(self, *numbers):
        """These parts, or all."""
        for number in numbers or range(1, len(self.pieces) + 1):
            put(self.sign(number), self.pieces[number - 1]).raise_for_status()
        return self

    def status(self):
        return ok(self.client.get(self.route))

    def complete(self):
        return self.client.post(f"{self.route}/complete")

    def abort(self):
        return self.client.delete(self.route)


def put(part, content):
    return storage.put(part["url"], content=content, headers=part["headers"])


def in_s3(gateway):
    """The objects and the unfinished multipart uploads."""
    s3, bucket = gateway.services.client("s3"), gateway.services.settings.data_bucket
    found = s3.list_objects_v2(Bucket=bucket, Prefix="assets/").get("Contents", [])
    return [each["Key"] for each in found + s3.list_multipart_uploads(Bucket=bucket).get("Uploads", [])]


def in_table(gateway):
    return gateway.services.dynamodb.scan(TableName=gateway.services.settings.work_table)["Items"]


def bytes_reserved(gateway):
    return sum(int(item["used"]["N"]) for item in in_table(gateway) if "used" in item)


def audited(gateway):
    """The records about assets, oldest first."""
    return json.loads(gateway.cli("audit", "--action", "asset", "--json").out)[::-1]


def left_behind(gateway):
    items = [item for item in in_table(gateway) if item["pk"]["S"] != "migrations"]
    items = [item["sk"]["S"] for item in items if not item.get("used") == item.get("count") == {"N": "0"}]
    return in_s3(gateway) + items


def over_http(gateway):
    """A context that gives the gateway's URL."""
    return hosted(replace(gateway.app, blocking=True))


def asset_client(gateway, **options):
    return gateway.client(ASSET_SERVICE, **options)
