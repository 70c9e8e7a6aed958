"""Finding a deployed stack, and its resources through its outputs.

botocore is imported inside the functions that use it, since it is slow to import and --help needs none of it.
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from frontdesk.problems import UserError
from frontdesk_cli.running_sandbox import confine_to, find_sandbox
from frontdesk_cli.samconfig import DEFAULT_ENVIRONMENT, FRONTDESK_MARKER, SAM_CONFIG, SavedSettings, saved_settings

if TYPE_CHECKING:
    from botocore.session import Session

DEFAULT_STACK = "frontdesk"

BAD_CREDENTIALS = {"ExpiredToken", "InvalidClientTokenId", "SignatureDoesNotMatch"}
HOW_TO_SIGN_IN = "Sign in with the AWS CLI, or pass --profile."
HOW_TO_USE_SANDBOX = "Without an AWS account, run `frontdesk serve --sandbox` and pass --sandbox."
HOW_TO_CHOOSE = f"Pass --stack, or run the command in the folder that has Frontdesk's {SAM_CONFIG}."

# These timeouts are longer than the functions', since a command has no deadline and may run over a poor connection.
CLIENT_CONFIG: dict[str, Any] = {
    "connect_timeout": 10,
    "read_timeout": 60,
    "retries": {"mode": "standard", "total_max_attempts": 5},
}


@dataclass(frozen=True)
class Stack:
    name: str
    outputs: dict[str, str]
    session: "Session"
    saved: SavedSettings | None = None  # These are the settings that it is deployed with, if they are at hand.

    def check_docs_access(self) -> None:
        """CloudFormation keeps a parameter that is taken out, so docs can stay public against the owner's intent."""
        if self.saved and self.outputs["DocsAccess"] == "public" and not self.saved.asks_for_public_docs:
            raise UserError(
                f"Anyone can read the docs on {self.name}, but {self.saved.path} does not ask for that. Put "
                '"DocsAccess=key" in its parameter_overrides and run `sam deploy`, or put "DocsAccess=public" there.'
            )

    def client(self, service: str, **config: Any) -> Any:
        from frontdesk import aws

        return aws.client(service, session=self.session, **CLIENT_CONFIG | config)


def add_stack_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(f"stack (defaults come from {SAM_CONFIG}, then from your AWS settings)")
    group.add_argument("--config-env", type=_not_empty, metavar="NAME", help=f"the environment in {SAM_CONFIG}")
    group.add_argument("--stack", type=_not_empty, metavar="NAME", help="the CloudFormation stack")
    group.add_argument("--region", type=_not_empty, help="its AWS region")
    group.add_argument("--profile", type=_not_empty, help="the AWS profile to use")
    group.add_argument("--sandbox", action="store_true", help="use the running `frontdesk serve --sandbox` instead")


def _not_empty(text: str) -> str:
    """A shell variable that is not set must not select the default stack."""
    if not text.strip():
        raise ArgumentTypeError("it is empty")
    return text


def open_stack(arguments: Namespace) -> Stack:
    """Find the stack or sandbox that the arguments choose. A deployed stack is named on stderr."""
    if arguments.sandbox:
        if arguments.config_env:
            raise UserError("--config-env chooses a deployed stack, so it cannot be used with --sandbox.")
        return open_sandbox_stack(arguments.stack)
    return _open_deployed_stack(arguments)


def open_sandbox_stack(name: str | None) -> Stack:
    from frontdesk import aws

    sandbox = find_sandbox(name)
    confine_to(sandbox.endpoint, sandbox.secret)
    return Stack(sandbox.name, sandbox.outputs, aws.new_session())


def frontdesk_stacks(cloudformation: Any) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the name and outputs of each Frontdesk stack in the client's region."""
    for page in cloudformation.get_paginator("describe_stacks").paginate():
        for description in page["Stacks"]:
            outputs = _outputs(description)
            if FRONTDESK_MARKER in outputs and description["StackStatus"] != "DELETE_COMPLETE":
                yield description["StackName"], outputs


def _open_deployed_stack(arguments: Namespace) -> Stack:
    from frontdesk import aws

    saved = saved_settings(arguments.config_env or DEFAULT_ENVIRONMENT)
    chosen_name = arguments.stack or saved.stack_name
    if arguments.config_env and not (saved.path and chosen_name):
        raise UserError(
            f"No stack_name is saved for the environment {arguments.config_env!r}. "
            f"Check its spelling, and run the command in the folder that has Frontdesk's {SAM_CONFIG}."
        )

    profile = arguments.profile or saved.profile
    session = aws.new_session(profile, arguments.region or saved.region)
    region = session.get_config_variable("region")
    if not region:
        raise UserError(f"No AWS region is set. Pass --region, or set AWS_DEFAULT_REGION. {HOW_TO_USE_SANDBOX}")
    if session.get_credentials() is None:
        raise UserError(f"No AWS credentials were found. {HOW_TO_SIGN_IN} {HOW_TO_USE_SANDBOX}")

    cloudformation = aws.client("cloudformation", session=session)
    name = chosen_name or DEFAULT_STACK
    description = _describe(cloudformation, name, region)
    outputs = _outputs(description)
    if FRONTDESK_MARKER not in outputs:
        status = description["StackStatus"]
        raise UserError(f"{name!r} is not a finished Frontdesk stack. Its status is {status}. {HOW_TO_CHOOSE}")
    if not chosen_name:
        _require_only_stack(cloudformation, region)

    with_profile = f", with the profile {profile}" if profile else ""
    print(f"Using the stack {name} in {region}{with_profile}.", file=sys.stderr)
    if saved.stack_name != name or not saved.is_deployed_from:
        return Stack(name, outputs, session)
    return Stack(name, outputs, session, saved)


def _describe(cloudformation: Any, name: str, region: str) -> dict[str, Any]:
    from frontdesk import aws

    try:
        return dict(cloudformation.describe_stacks(StackName=name)["Stacks"][0])
    except cloudformation.exceptions.ClientError as error:
        code = aws.error_code(error)
        if code in BAD_CREDENTIALS:
            raise UserError(f"AWS refused your credentials in {region} ({code}). {HOW_TO_SIGN_IN}") from error
        if code != "ValidationError":
            raise
        raise UserError(
            f"There is no stack {name!r} in {region}. "
            "Deploy it with `sam build` and `sam deploy`, or choose another with --stack and --region."
        ) from error


def _outputs(description: dict[str, Any]) -> dict[str, str]:
    return {output["OutputKey"]: output["OutputValue"] for output in description.get("Outputs", [])}


def _require_only_stack(cloudformation: Any, region: str) -> None:
    """When the user has named no stack, the default one is used only if no other could have been meant."""
    try:
        names = sorted(name for name, _ in frontdesk_stacks(cloudformation))
    except cloudformation.exceptions.ClientError as error:
        raise UserError(f"No stack is named, and those in {region} cannot be listed. {HOW_TO_CHOOSE}") from error
    if len(names) > 1:
        raise UserError(f"No stack is named, and {region} has several: {', '.join(names)}. {HOW_TO_CHOOSE}")
