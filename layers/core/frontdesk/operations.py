"""One definition from which an MCP tool, a REST route and an OpenAPI entry all derive."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar, get_type_hints

from pydantic import ValidationError

from frontdesk import trace
from frontdesk.models import Arguments, Model, input_schema
from frontdesk.problems import Problem, shorten

Context = TypeVar("Context")
Input = TypeVar("Input", bound=Arguments)
Output = TypeVar("Output", bound=Model)

MAX_ERRORS_NAMED = 5


@dataclass(frozen=True)
class Effects:
    """MCP's tool annotations. The defaults describe a read."""

    read_only: bool = True
    destructive: bool = False
    idempotent: bool = True
    open_world: bool = False


READS = Effects()


@dataclass(frozen=True)
class Rest:
    """Where an operation answers over HTTP. Arguments come from the path, then the JSON body or the query."""

    method: Literal["GET", "POST", "PUT", "DELETE"]
    path: str
    status: int = 200
    query_names: Mapping[str, str] = field(default_factory=dict)  # argument -> its name in the query


@dataclass(frozen=True)
class Operation(Generic[Context, Input, Output]):
    name: str
    title: str
    description: str
    input: type[Input]
    output: type[Output]
    run: Callable[[Context, Input], Output]
    effects: Effects
    rest: Rest | None
    present: Callable[[Output], Sequence[str]]  # the text blocks of its MCP result

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return input_schema(self.input)

    def call(self, context: Context, arguments: Mapping[str, Any]) -> Output:
        trace.note(operation=self.name)
        return self.run(context, self.parse(arguments))

    def parse(self, arguments: Mapping[str, Any]) -> Input:
        try:
            return self.input.model_validate(arguments)
        except ValidationError as error:
            valid = ", ".join(self.input_schema["properties"]) or "none"
            raise Problem(
                400, "INVALID_ARGUMENTS", describe_validation_error(error), f"Valid arguments: {valid}."
            ) from error


def describe_validation_error(error: ValidationError) -> str:
    """Name each field at fault without repeating its value, which may be large or secret."""
    sentences = []
    for fault in error.errors(include_url=False, include_input=False)[:MAX_ERRORS_NAMED]:
        name = shorten(".".join(map(str, fault["loc"])))
        reason = "Unknown argument" if fault["type"] == "extra_forbidden" else fault["msg"]
        reason = reason.removeprefix("Value error, ").rstrip(".")
        sentences.append(f"{name}: {reason}." if name else f"{reason}.")
    return " ".join(sentences)


def operation(
    title: str,
    *,
    rest: Rest | None = None,
    effects: Effects = READS,
    present: Callable[[Any], Sequence[str]] = lambda output: [output.to_json()],
) -> Callable[[Callable[[Context, Input], Output]], Operation[Context, Input, Output]]:
    """Make an operation of `def name(context, arguments: Input) -> Output`. Agents read its docstring."""

    def define(run: Callable[[Context, Input], Output]) -> Operation[Context, Input, Output]:
        hints = get_type_hints(run)
        description = " ".join((run.__doc__ or "").split())
        return Operation(
            run.__name__, title, description, hints["arguments"], hints["return"], run, effects, rest, present
        )

    return define
