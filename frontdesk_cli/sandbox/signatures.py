"""Checking AWS Signature Version 4 in front of moto, which checks none.

A shared password would not do, since a presigned URL would give it to everyone who may download one file.
"""

import hashlib
import hmac
import io
import re
import time
from collections.abc import Iterable
from datetime import datetime
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from botocore.auth import UNSIGNED_PAYLOAD, S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from werkzeug.wrappers import Request, Response

AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=(\S+), ?SignedHeaders=(\S+), ?Signature=(\S+)")
REFUSAL = (
    "<Error><Code>AccessDenied</Code>"
    "<Message>The request is not signed with this sandbox's secret, or its link has expired.</Message></Error>"
)


def require_signature(app: WSGIApplication, secret: str) -> WSGIApplication:
    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            is_signed = _is_signed(Request(environ), secret)
        except (KeyError, ValueError):  # A part of the signature is missing or malformed.
            is_signed = False
        if not is_signed:
            return Response(REFUSAL, 403, mimetype="application/xml")(environ, start_response)
        return app(environ, start_response)

    return guarded


def _is_signed(request: Request, secret: str) -> bool:
    if "Authorization" in request.headers:
        fields = AUTHORIZATION.fullmatch(request.headers["Authorization"])
        if fields is None:
            return False
        credential, header_names, signature = fields.groups()
        timestamp = request.headers["X-Amz-Date"]
        body_digest = request.headers.get("X-Amz-Content-SHA256") or _body_digest(request)
    else:
        credential = request.args["X-Amz-Credential"]
        header_names = request.args["X-Amz-SignedHeaders"]
        signature = request.args["X-Amz-Signature"]
        timestamp = request.args["X-Amz-Date"]
        body_digest = UNSIGNED_PAYLOAD
        if time.time() > datetime.fromisoformat(timestamp).timestamp() + int(request.args["X-Amz-Expires"]):
            return False

    # As on S3, the holder of a link may not add an instruction to it, such as x-amz-copy-source.
    headers = {name: request.headers[name] for name in header_names.split(";")}
    sent_names = {name.lower() for name, _ in request.headers}
    if any(name.startswith("x-amz-") for name in sent_names - headers.keys()):
        return False

    # Only S3 is sent paths with escapes in them, so its signer suits every service here.
    key_id, _, region, service, _ = credential.split("/")
    signer = S3SigV4Auth(Credentials(key_id, secret), service, region)
    path, _, query = request.environ["RAW_URI"].partition("?")
    parameters = [parameter for parameter in query.split("&") if not parameter.startswith("X-Amz-Signature=")]
    unsigned = AWSRequest(request.method, f"http://{request.host}{path}?{'&'.join(parameters)}", headers)
    unsigned.context["timestamp"] = timestamp

    # The last line of a canonical request is the body's digest.
    canonical_request = signer.canonical_request(unsigned).rpartition("\n")[0] + f"\n{body_digest}"
    expected = signer.signature(signer.string_to_sign(unsigned, canonical_request), unsigned)
    return hmac.compare_digest(expected.encode(), signature.encode())


def _body_digest(request: Request) -> str:
    """Read the body for its SHA-256, and put it back for the emulator."""
    body = request.get_data()
    request.environ["wsgi.input"] = io.BytesIO(body)
    return hashlib.sha256(body).hexdigest()
