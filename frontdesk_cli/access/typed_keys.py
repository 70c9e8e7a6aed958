"""Keeping an API key that was typed in the wrong place out of messages, names and requests."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

MASK = "<API key>"
# This matches more than valid keys: also a key that was cut short or changed in case, and its random part alone.
KEY_LIKE = re.compile(r"\bsk-[a-z0-9-]{1,64}-[0-9a-f]{16,}|(?<![0-9a-z_])[0-9a-f]{48}(?![0-9a-z])", re.IGNORECASE)
# In these commands, the argument called `key` is an API key. No other argument may hold one.
COMMANDS_THAT_TAKE_A_KEY = frozenset({"audit", "check", "eval", "key", "search", "upload"})


def mask_keys(text: str) -> str:
    return KEY_LIKE.sub(MASK, text)


def parse_without_leaking_keys(parser: ArgumentParser, argv: Sequence[str]) -> Namespace:
    """Parse a command line, and exit with a usage error if it has an API key where none belongs."""
    masked_argv = [mask_keys(argument) for argument in argv]
    # argparse repeats bad arguments in its errors, so it must accept the masked arguments before it sees the real ones.
    masked = parser.parse_args(masked_argv)
    if masked_argv == list(argv):
        return masked

    values = vars(masked).copy()
    # The value in `--secret NAME=VALUE` is never shown, and a service's token may look like one of our keys.
    values["secret"] = [option.partition("=")[0] for option in values.get("secret", [])]
    for name, value in values.items():
        takes_a_key = name == "key" and argv[0] in COMMANDS_THAT_TAKE_A_KEY
        if MASK in str(value) and not takes_a_key:
            parser.error(f"the value of '{name}' looks like an API key, and no key belongs there. Nothing was done.")
    return parser.parse_args(argv)
