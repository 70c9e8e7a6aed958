"""Reads the literals in JavaScript and runs none of it. Scalars come back as text, and anything computed as None."""

import re
from typing import Any

MAX_DEPTH = 50
MAX_JOINED = 10_000  # Constants that are built from each other could otherwise double at each step.

_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\[\s\S])*`"""
_COMMENT = r"(?<![:\w])//.*|/\*[\s\S]*?(?:\*/|\Z)"
_TOKEN = re.compile(rf"{_COMMENT}|{_STRING}|-?\d[\d.]*|[\w$]+(?:\.[\w$]+)*|=>|\.\.\.|\S")
_STRUCTURE = re.compile(rf"{_COMMENT}|(?<!\w)(?:{_STRING})|[][(){{}}]|\n[ \t]*\n")
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}


def end_of_code(text: str, start: int, *, statement: bool = False) -> int | None:
    """Where the bracket at `start` closes, or where a statement meets a blank line outside all brackets."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        first = token[0][0]
        depth += (first in "([{") - (first in ")]}")
        if depth <= 0 and statement and first == "\n":
            return token.start()
        if depth <= 0 and not statement:
            return token.end()
    return len(text) if statement and depth <= 0 else None


def literal(code: str, names: dict[str, Any]) -> Any:
    """The value of an expression, given the values of some names."""
    reader = _Reader(code, names, calls=False)
    return reader.value()


def constants(code: str) -> dict[str, Any]:
    """What a module declares, by name. Its default export is under `default`."""
    reader = _Reader(code, {}, calls=True)
    while token := reader.take():
        if token in {"const", "let", "var", "module.exports"}:
            name = "default" if token == "module.exports" else reader.take()
            if reader.peek() == ":":
                reader.skip_to({"=", ";"})
            if reader.accept("="):
                reader.names[name] = reader.operand(0)
        elif token == "return" or (token == "export" and reader.accept("default")):
            reader.names["default"] = reader.operand(0) or reader.names.get("default")
    return reader.names


def exported(code: str) -> Any:
    return constants(code).get("default")


def printable(text: str) -> str:
    """Escapes can spell what no file holds: NUL, and half of a surrogate pair."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Reader:
    def __init__(self, code: str, names: dict[str, Any], *, calls: bool) -> None:
        """With `calls`, a call stands for its first argument, as `defineConfig({…})` does."""
        self.tokens = [token for token in _TOKEN.findall(code) if not token.startswith(("//", "/*"))][::-1]
        self.names = names
        self.calls = calls

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        return self.tokens.pop() if self.tokens else ""

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def skip_to(self, stops: set[str]) -> None:
        depth = 0
        while (token := self.peek()) and (depth or token not in stops):
            depth = max(0, depth + (token in {"(", "[", "{"}) - (token in {")", "]", "}"}))
            self.take()

    def value(self, depth: int = 0) -> Any:
        ends = {",", ")", "]", "}", ""}
        value = None if self.peek() in ends else self.operand(depth)
        while self.accept("+"):
            more = self.operand(depth)
            value = (
                value + more
                if isinstance(value, str) and isinstance(more, str) and len(value + more) < MAX_JOINED
                else None
            )
        is_whole = self.peek() in ends or self.peek() in {"as", "satisfies"}
        self.skip_to(ends)
        return value if is_whole else None

    def operand(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            self.tokens.clear()
        token = self.take()
        if token == "{":
            return self._object(depth + 1)
        if token in {"[", "("}:
            items = self._items(depth + 1)
            return items if token == "[" else next(iter(items), None)
        if len(token) > 1 and token[0] in "'\"`":
            return self._interpolate(_unquote(token)) if token[0] == "`" else _unquote(token)
        if token in {"true", "false"} or re.match(r"-?\d", token):
            return token
        if self.accept("("):
            arguments = self._items(depth + 1)
            return arguments[0] if arguments and self.calls else None
        return self._look_up(token)

    def _look_up(self, path: str) -> Any:
        value: Any = self.names
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def _interpolate(self, template: str) -> str:
        """What cannot be filled in stays as written."""

        def fill(slot: re.Match[str]) -> str:
            value = self._look_up(slot[1])
            return value if isinstance(value, str) and len(value) < MAX_JOINED else slot[0]

        return re.sub(r"\$\{([\w.]+)\}", fill, template)

    def _items(self, depth: int) -> list[Any]:
        items: list[Any] = []
        while True:
            is_spread = self.accept("...")
            if (item := self.value(depth)) is not None:
                items += item[:MAX_JOINED] if is_spread and isinstance(item, list) else [item]
            if self.take() != ",":
                return items

    def _object(self, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while True:
            if self.accept("..."):
                fields |= other if isinstance(other := self.value(depth), dict) else {}
            elif self.peek() not in {"}", "["}:
                key = self.take()
                key = _unquote(key) if key[:1] in {"'", '"'} else key
                fields[key] = self.value(depth) if self.accept(":") else self.names.get(key)
            self.skip_to({",", "}"})
            if self.take() != ",":
                return fields


def _unquote(token: str) -> str:
    def unescape(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[1])

    return printable(re.sub(r"\\(u[0-9a-fA-F]{4}|[\s\S])", unescape, token[1:-1]))
