"""`frontdesk restore`: copy an old stack's data into a new stack."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from frontdesk.problems import UserError
from frontdesk_cli.admin import open_admin
from frontdesk_cli.data.restore import StackRestore
from frontdesk_cli.stack import add_stack_arguments


def configure(parser: ArgumentParser) -> None:
    explanation = "the old stack's outputs, as `aws cloudformation describe-stacks --stack-name OLD` prints them"
    parser.add_argument("outputs", type=Path, metavar="FILE", help=explanation)
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    source = _read_outputs(arguments.outputs)
    admin = open_admin(arguments)
    StackRestore(admin, source, print).run()
    print(f"Restored into {admin.stack.name}. Keys now work at {admin.stack.outputs['Url']}")


def _read_outputs(path: Path) -> dict[str, str]:
    try:
        [stack] = json.loads(path.read_bytes())["Stacks"]
        return {output["OutputKey"]: str(output["OutputValue"]) for output in stack["Outputs"]}
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} does not describe one stack. "
            "Make it with `aws cloudformation describe-stacks --stack-name OLD --output json`."
        ) from error
