"""An async capability that takes an asset and returns one. It needs no AWS permission and no API key.

The input is streamed, so its size does not affect memory. The output goes to disk first, because an upload must
state its size when it starts.
"""

import gzip
import hashlib
import json
import shutil
import time
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PART_BYTES = 16 * 2**20


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    task = event["task"]
    source = call(task, "GET", f"assets/{event['input']['assetId']}")
    if "downloadUrl" not in source:
        return {"status": "FAILED", "message": "That asset is a URL. Give one that is a stored file."}
    with TemporaryFile() as packed:
        with urlopen(source["downloadUrl"], timeout=60) as download, gzip.open(packed, "wb", 6) as packer:
            shutil.copyfileobj(download, packer)
            if packer.tell() != source["size"]:  # urllib takes a broken connection for the end of the file.
                raise OSError("The download was cut short")
        asset = upload(task, packed, f"{source['fileName'][:1000]}.gz")
    return {"status": "SUCCEEDED", "result": {"assetId": asset["assetId"], "size": asset["size"]}}


def upload(task: dict[str, Any], file: IO[bytes], name: str) -> Any:
    description = {"fileName": name, "mimeType": "application/gzip", "size": file.tell(), "partSize": PART_BYTES}
    started = call(task, "POST", "uploads", description)
    route = f"uploads/{started['uploadId']}"
    file.seek(0)
    for number in range(1, started["partCount"] + 1):
        content = file.read(PART_BYTES)
        signing = {"firstPart": number, "checksums": [hashlib.sha256(content).hexdigest()]}
        [part] = call(task, "POST", f"{route}/parts", signing)["parts"]
        headers = part["headers"] | {"Content-Type": "application/octet-stream"}
        urlopen(Request(part["url"], content, headers, method="PUT"), timeout=60).close()
    return call(task, "POST", f"{route}/complete")


def call(task: dict[str, Any], method: str, path: str, body: dict[str, Any] | None = None) -> Any:
    headers = {"Authorization": f"Bearer {task['token']}", "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    request = Request(f"{task['callbackUrl']}/{path}", data, headers, method=method)
    while True:  # If the gateway stays unavailable, the function's own timeout ends this loop.
        try:
            with urlopen(request, timeout=60) as reply:
                return json.load(reply)
        except HTTPError as error:
            error.close()
            if error.code != 503:  # Completing answers 503 for as long as S3 is joining a large file.
                raise
            time.sleep(int(error.headers.get("Retry-After", 1)))
