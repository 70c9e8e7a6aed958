"""`frontdesk check`."""

import os
from argparse import ArgumentParser, Namespace

from frontdesk_cli.checking import outside
from frontdesk_cli.checking.findings import Failed, run_checks
from frontdesk_cli.checking.target import Target
from frontdesk_cli.output import add_json_flag, print_rows
from frontdesk_cli.stack import add_stack_arguments, open_stack
from frontdesk_cli.suggestions import repeat_stack_options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="default: the stack's, and its account is checked too")
    parser.add_argument("--key", help="an API key, to test what needs one (default: $FRONTDESK_KEY)")
    add_json_flag(parser)
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    url = arguments.url
    stack = None
    if url is None or arguments.stack or arguments.config_env:
        stack = open_stack(arguments)
        url = url or stack.outputs["Url"]
    target = Target.at(url, arguments.key or os.environ.get("FRONTDESK_KEY"))
    findings = list(run_checks({"reachable": outside.reachable}, target))
    if findings[0]["status"] != Failed.status:
        findings += run_checks(outside.CHECKS, target)
    if stack and not arguments.sandbox:
        from frontdesk_cli.checking import account  # It loads botocore, which a URL alone does not need.

        findings += run_checks(account.CHECKS, stack)
    for finding in findings:
        finding["detail"] = repeat_stack_options(finding["detail"], arguments)
    print_rows(findings, arguments.json)
    return int(any(finding["status"] == Failed.status for finding in findings))
