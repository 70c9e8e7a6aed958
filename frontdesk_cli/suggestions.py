"""Keeping the commands that a message suggests on the stack that the user chose."""

import re
import shlex
from argparse import Namespace

_COMMAND_IN_BACKTICKS = re.compile(r"`((?:frontdesk|sam) [^`\n]+)`")

# For each program or command: the arguments that it needs repeated, and its flags for them.
_FRONTDESK_FLAGS = {"config_env": "--config-env", "stack": "--stack", "region": "--region", "profile": "--profile"}
_SAM_FLAGS = {
    "sam build": {"config_env": "--config-env"},
    "sam deploy": _FRONTDESK_FLAGS | {"stack": "--stack-name"},
}
COMMANDS_WITHOUT_STACK = {"serve", "build", "search", "eval", "export", "upload"}


def repeat_stack_options(text: str, arguments: Namespace) -> str:
    """Add the options that chose the stack to each command in backticks. Without them it would act on another stack."""

    def with_options(match: re.Match[str]) -> str:
        command = match[1]
        return f"`{' '.join([command, *_missing_options(command.split(), arguments)])}`"

    return _COMMAND_IN_BACKTICKS.sub(with_options, text)


def _missing_options(words: list[str], arguments: Namespace) -> list[str]:
    options = []
    if words[0] == "sam":
        flags = _SAM_FLAGS.get(" ".join(words[:2]), {})
    elif COMMANDS_WITHOUT_STACK.intersection(words[1:2]) or words[1:3] == ["capability", "check"]:
        flags = {}
    else:
        flags = _FRONTDESK_FLAGS
        if getattr(arguments, "sandbox", False) and "--sandbox" not in words:
            options.append("--sandbox")
    for name, flag in flags.items():
        value = getattr(arguments, name, None)
        if value and flag not in words:
            options += [flag, shlex.quote(value)]
    return options
