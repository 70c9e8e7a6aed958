"""An operation is a typed function. Its MCP tool, its REST route and its OpenAPI entry are all derived from it."""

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
    # This maps an argument to its name in the query string, where the two differ.
    query_names: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_body(self) -> bool:
        return self.method in {"POST", "PUT"}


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
    present: Callable[[Output], Sequence[str]]  # This turns the output into the text blocks of an MCP result.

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
            valid_names = ", ".join(self.input_schema["properties"]) or "none"
            detail = describe_validation_error(error)
            raise Problem(400, "INVALID_ARGUMENTS", detail, f"Valid arguments: {valid_names}.") from error


def describe_validation_error(error: ValidationError) -> str:
    """Name each invalid field without repeating its value, which may be large or secret."""
    sentences = []
    for details in error.errors(include_url=False, include_input=False)[:MAX_ERRORS_NAMED]:
        reason = details["msg"].removeprefix("Value error, ").rstrip(".")
        if details["type"] == "extra_forbidden":
            reason = "Unknown argument"
        field_path = shorten(".".join(map(str, details["loc"])))
        if field_path:
            reason = f"{field_path}: {reason}"
        sentences.append(f"{reason}.")
    return " ".join(sentences)


def _as_one_json_block(output: Model) -> list[str]:
    return [output.to_json()]


def operation(
    title: str,
    *,
    rest: Rest | None = None,
    effects: Effects = READS,
    present: Callable[[Any], Sequence[str]] = _as_one_json_block,
) -> Callable[[Callable[[Context, Input], Output]], Operation[Context, Input, Output]]:
    """Decorate `def name(context, arguments: Input) -> Output`. Its docstring is the description that agents read."""

    def define(run: Callable[[Context, Input], Output]) -> Operation[Context, Input, Output]:
        hints = get_type_hints(run)
        description = " ".join((run.__doc__ or "").split())
        return Operation(
            name=run.__name__,
            title=title,
            description=description,
            input=hints["arguments"],
            output=hints["return"],
            run=run,
            effects=effects,
            rest=rest,
            present=present,
        )

    return define
