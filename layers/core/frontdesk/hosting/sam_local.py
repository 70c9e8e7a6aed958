"""Under `sam local`, no table, bucket or queue exists, and a function sees no folder but its own."""

import os

from frontdesk.problems import Problem


def is_active() -> bool:
    return os.environ.get("AWS_SAM_LOCAL") == "true"


def use_sandbox() -> None:
    """Replace the endpoint and the credentials, since SAM passes in the developer's own and AWS must not be called."""
    url = os.environ.get("SANDBOX_URL")
    if not url:
        raise Problem(
            503,
            "NO_SANDBOX",
            "Under sam local, the gateway keeps its data in the sandbox.",
            "Run `frontdesk serve --sandbox`, then start SAM with `--env-vars .aws-sam/sandbox.json`.",
        )
    secret = os.environ.get("SANDBOX_SECRET") or "sandbox"
    os.environ.update(AWS_ENDPOINT_URL=url, AWS_ACCESS_KEY_ID="sandbox", AWS_SECRET_ACCESS_KEY=secret)
    os.environ.pop("AWS_SESSION_TOKEN", None)
