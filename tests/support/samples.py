"""What every frozen sample holds, and where."""

import json

from tests.support.tools import ROOT

SAMPLES = ROOT / "tests/formats/samples"
SERVICES = "services-and-sign-in"  # Samples since 0.2.0 have this folder, with the stores of a second stack.
MOMENT = 2_200_000_000  # The clock is stopped here, or the items would expire.
# An index is rebuilt from the pages when another version wrote it, so a sample needs none.
NO_INDEX = "left-out"
COMPRESSED = "files/"  # These objects of the docs bucket are kept uncompressed, to be readable.
BINARY = "surrogateescape"  # how bytes that are not UTF-8 are kept in a JSON string

KEYS = {
    name: f"sk-frontdesk-{number:048}"
    for number, name in enumerate(["app", "admin", "revoked", "agent-before-rotation", "agent"], 1)
}


def read(path):
    return json.loads(path.read_bytes())


def write(path, value):
    path.write_bytes(
        json.dumps(value, indent=1, ensure_ascii=False, sort_keys=True).encode(errors="backslashreplace") + b"\n"
    )


def save_stores(gateway, folder, ids):
    """Write a gateway's tables, queue and data bucket, with the ids that lead to what they hold."""
    services, outputs = gateway.services, gateway.admin.stack.outputs
    write(folder / "ids.json", ids)
    messages = services.client("sqs").receive_message(QueueUrl=outputs["TaskQueue"]).get("Messages", [])
    write(folder / "TaskQueue.json", [message["Body"] for message in messages])
    for table in [name for name in outputs if name.endswith("Table")]:
        items = services.dynamodb.scan(TableName=outputs[table])["Items"]
        lines = (json.dumps(item, ensure_ascii=False) + "\n" for item in items)
        (folder / f"{table}.jsonl").write_bytes("".join(lines).encode())
    s3, bucket = services.client("s3"), outputs["DataBucket"]
    keys = [found["Key"] for found in s3.list_objects_v2(Bucket=bucket)["Contents"]]
    objects = {key: s3.get_object(Bucket=bucket, Key=key)["Body"].read().decode() for key in keys}
    write(folder / "DataBucket.json", objects)


def load_stores(gateway, folder, moved=None):
    """Put back what `save_stores` wrote. `moved` maps the URL of a service in the sample to where it runs now."""
    services, outputs = gateway.services, gateway.admin.stack.outputs
    for path in folder.glob("*Table.jsonl"):
        lines = path.read_bytes()
        for old, new in (moved or {}).items():
            lines = lines.replace(old.encode(), new.encode())
        for line in lines.splitlines():
            services.dynamodb.put_item(TableName=outputs[path.stem], Item=json.loads(line))
    for key, text in read(folder / "DataBucket.json").items():
        services.client("s3").put_object(Bucket=outputs["DataBucket"], Key=key, Body=text.encode())
    for body in read(folder / "TaskQueue.json"):
        services.client("sqs").send_message(QueueUrl=outputs["TaskQueue"], MessageBody=body)
