"""Example values: those that a description gives, without their hidden properties, or else made from a schema."""

from typing import Any

from build_index.openapi.values import as_items, as_text, is_hidden
from build_index.readers.openapi.shapes import Shape, Shapes

MAX_VALUES = 300  # in one example
MAX_LEVELS = 6
MAX_OPTIONAL = 3  # The properties to show of an object that requires none.

_BY_TYPE = {"integer": 1, "number": 1, "boolean": True}
_BY_FORMAT = {
    "date": "2030-01-31",
    "date-time": "2030-01-31T12:00:00Z",
    "email": "user@example.com",
    "uri": "https://example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "uuid4": "00000000-0000-4000-8000-000000000000",
}


class _TooLarge(Exception):
    pass


class Examples:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._room = 0

    def given(self, shape: Shape, examples: tuple[Any, ...] = ()) -> Any:
        """Return the first example that the description gives and that is short enough, or None."""
        resolved = [self._shapes.resolve(example) for example in examples[:3]]
        values = [example.get("value") for example in resolved if not is_hidden(example)]
        values += [shape.keywords.get("example"), *as_items(shape.keywords.get("examples"))[:1]]
        for value in values:
            if value is None or (isinstance(value, str) and shape.properties):
                continue  # Hidden properties cannot be removed from a body that is given as text.
            self._room = MAX_VALUES
            try:
                return self._without_hidden(value, [shape])
            except _TooLarge:
                continue
        return None

    def for_request(self, shape: Shape, examples: tuple[Any, ...] = ()) -> Any:
        value = self.given(shape, examples)
        if value is not None:
            return value
        self._room = MAX_VALUES
        return self._made_up(shape, 0)

    def _without_hidden(self, value: Any, shapes: list[Shape]) -> Any:
        """`shapes` are all that may describe the value. A property is removed if any of them hides it."""
        self._room -= 1
        if self._room < 0:
            raise _TooLarge
        if not isinstance(value, dict | list):
            return value
        shapes = self._with_variants(shapes)
        if isinstance(value, list):
            items = [self._shapes.of(shape.element) for shape in shapes if shape.element]
            return [self._without_hidden(item, items) for item in value]
        result = {}
        for name, item in value.items():
            owners = [shape for shape in shapes if name in shape.properties or shape.element]
            inner = [self._shapes.of(shape.properties.get(name, shape.element)) for shape in owners]
            is_shown = not owners or not all(shape.hidden for shape in owners)
            if is_shown and not any(map(self._shapes.is_hidden, inner)):
                result[name] = self._without_hidden(item, inner)
        return result

    def _with_variants(self, shapes: list[Shape]) -> list[Shape]:
        found = dict.fromkeys(shapes)
        pending = list(found)
        while pending:
            variants = [each for each in map(self._shapes.of, pending.pop().variants) if each not in found]
            found |= dict.fromkeys(variants)
            pending += variants
        return list(found)

    def _made_up(self, shape: Shape, level: int) -> Any:
        self._room -= 1
        keywords = shape.keywords
        stated = [keywords.get("example"), *as_items(keywords.get("examples"))[:1], keywords.get("default")]
        for value in [*stated, *shape.allowed_values[:1]]:
            if isinstance(value, str | int | float):
                return value
        has_room = level < MAX_LEVELS and self._room > 0
        variants = self._shapes.variants(shape)
        if "array" in shape.types:
            return [self._made_up(self._shapes.of(shape.element), level + 1)] if shape.element and has_room else []
        if variants and not shape.properties and has_room:
            return self._made_up(variants[0], level + 1)
        if "object" in shape.types or variants:
            return self._made_up_object(shape, variants, level) if has_room else {}
        return _placeholder(shape)

    def _made_up_object(self, shape: Shape, variants: list[Shape], level: int) -> dict[str, Any]:
        properties = self._shapes.properties(shape, is_request=True)
        required = shape.required
        if variants:
            properties = {**properties, **self._shapes.properties(variants[0], is_request=True)}
            required = required | variants[0].required
        names = [name for name in properties if name in required] or list(properties)[:MAX_OPTIONAL]
        return {name: self._made_up(properties[name], level + 1) for name in names if self._room > 0}


def _placeholder(shape: Shape) -> Any:
    kind = next(iter(shape.types), "string")
    minimum = shape.keywords.get("minimum")
    if kind in {"integer", "number"} and isinstance(minimum, int | float) and minimum > 1:
        return minimum
    if kind in _BY_TYPE:
        return _BY_TYPE[kind]
    return _BY_FORMAT.get(as_text(shape.keywords.get("format")), "string")
