"""The sandbox's emulator answers only requests that are signed with its secret, on whichever address it listens."""

import json
import os
import subprocess

import httpx
import pytest
from botocore.exceptions import ClientError

from frontdesk import aws
from tests.support.docs import write_files
from tests.support.processes import serving, wait_until


@pytest.fixture(scope="module")
def saved_files(tmp_path_factory):
    """The files in which a running sandbox keeps its secret: for the admin commands, and for `sam local`."""
    folder = write_files(tmp_path_factory.mktemp("sandbox"), {"docs/index.md": "# Hello\n", "template.yaml": ""})
    environment = os.environ | {"XDG_STATE_HOME": str(folder)}
    with serving("docs", "--sandbox", cwd=folder, env=environment, stdout=subprocess.DEVNULL):
        yield next(folder.glob("frontdesk/*.json")), folder / ".aws-sam/sandbox.json"


@pytest.fixture(scope="module")
def sandbox(saved_files):
    return json.loads(saved_files[0].read_bytes())


def client(sandbox, service, secret=None):
    session = aws.new_session()
    session.set_credentials("sandbox", secret or sandbox["secret"])
    return aws.client(service, session=session, endpoint_url=sandbox["endpoint"])


def status(method, url, **options):
    return httpx.request(method, url, trust_env=False, **options).status_code


def test_only_its_user_can_read_the_secret(saved_files):
    assert [path.stat().st_mode & 0o777 for path in saved_files] == [0o600, 0o600]


@pytest.mark.parametrize(("service", "call"), [("dynamodb", "list_tables"), ("s3", "list_buckets")])
def test_a_client_needs_the_secret(sandbox, service, call):
    getattr(client(sandbox, service), call)()
    with pytest.raises(ClientError) as refusal:
        getattr(client(sandbox, service, "sandbox"), call)()
    assert refusal.value.response["ResponseMetadata"]["HTTPStatusCode"] == 403


@pytest.mark.parametrize("path", ["/", "/moto-api/data.json", "/2015-03-31/functions/any/invocations"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "x/dynamodb/aws4_request"}])
def test_a_request_with_no_signature_is_refused(sandbox, path, headers):
    assert status("GET", sandbox["endpoint"] + path, headers=headers) == 403


def test_a_link_opens_its_own_file_for_its_own_time_and_nothing_else(sandbox):
    s3, bucket = client(sandbox, "s3"), sandbox["outputs"]["DataBucket"]
    for key in ["mine/文档 a+b", "other"]:
        s3.put_object(Bucket=bucket, Key=key, Body=b"text")
    file = {"Bucket": bucket, "Key": "mine/文档 a+b"}
    link = s3.generate_presigned_url("get_object", file, 60)

    assert sandbox["secret"] not in link
    assert status("GET", link) == 200
    assert status("DELETE", link) == 403
    assert status("GET", f"{sandbox['endpoint']}/{bucket}/other?{link.partition('?')[2]}") == 403
    upload = s3.generate_presigned_url("put_object", file, 60)
    assert status("PUT", upload, content=b"new") == 200
    assert status("PUT", upload, headers={"x-amz-copy-source": f"{bucket}/other"}) == 403
    brief = s3.generate_presigned_url("get_object", file, 1)
    assert wait_until(lambda: status("GET", brief) == 403, seconds=30, every=0.2)
