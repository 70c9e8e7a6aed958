"""`frontdesk.toml`."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError
from pydantic_core import ErrorDetails
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from build_index.diagnostics import Diagnostics, SourceError
from build_index.files import is_file, read_text
from build_index.formats import line_of, syntax_error
from frontdesk.problems import UserError
from frontdesk.suggestions import closest_name

FILE_NAME = "frontdesk.toml"

Location = tuple[str | int, ...]  # the keys and list positions that lead to a setting


def web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in {"http", "https"} or not parts.hostname or re.search(r"[\s?#]|//[^/]*@", parts.geturl()):
        raise ValueError("write an address such as https://docs.example.com")
    return parts._replace(netloc=parts.netloc.lower()).geturl().rstrip("/")


def _origin(url: str) -> str:
    origin = web_address(url)
    if urlsplit(origin).path:
        raise ValueError("an origin has no path: write one such as https://docs.example.com")
    return re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin)  # Browsers leave the default port out.


def _mcp_route(route: str) -> str:
    route = "/" + route.strip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)+", route, re.ASCII):
        raise ValueError("write a path such as /mcp")
    if f"{route}/".startswith(("/api/open/", "/api/docs/")) or route.endswith((".md", ".json", ".txt", ".js")):
        raise ValueError(f"Frontdesk serves something else at {route}")
    return route


def _locale_code(code: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}([-_][A-Za-z0-9]+)*", code):
        raise ValueError("write a language code such as fr or zh-CN")
    return code


def _version_id(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name) or name in {"all", "current", "latest"}:
        raise ValueError("write the name of a folder, such as v1.0, other than all, current and latest")
    return name


def _selector(selector: str) -> str:
    try:
        LexborHTMLParser("").css_first(selector)
    except SelectolaxError as error:
        raise ValueError(f"'{selector}' is not a CSS selector. Write one such as main or div.content") from error
    return selector


def _sheet_copy(value: object) -> object:
    if value is False:
        return None
    if isinstance(value, dict):
        raise ValueError('write the address in quotes, as in "/css/site.css" = false')
    if not isinstance(value, str) or not value.strip():
        raise ValueError("name a copy of the style sheet, or write false if it hides no text")
    return value.strip().replace("\\", "/")


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _by_dotted_name(table: object) -> object:
    """TOML reads `site.beta = true` as a boolean in a table, while templates ask for text by its whole name."""
    if not isinstance(table, dict):
        return table
    values: dict[str, object] = {}
    for name, written in table.items():
        value = _by_dotted_name(written)
        if isinstance(value, dict):
            values |= {f"{name}.{inner_name}": inner for inner_name, inner in value.items()}
        elif isinstance(value, bool):
            values[name] = str(value).lower()
        else:
            values[name] = value
    return values


Selector = Annotated[str, AfterValidator(_selector)]
LocaleCode = Annotated[str, AfterValidator(_locale_code)]


class TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)


class Mcp(TomlTable):
    enabled: bool = True
    route: Annotated[str, AfterValidator(_mcp_route)] = "/mcp"
    name: str | None = None
    instructions: str | None = None


class ContentType(TomlTable):
    facets: list[str] = []


class ContentSettings(TomlTable):
    types: dict[str, ContentType] = {}
    exclude: list[str] = []
    exclude_is_complete: bool = False
    openapi: Annotated[list[str] | None, BeforeValidator(_one_or_more)] = None
    selector: Selector | None = None
    remove: Annotated[list[Selector], BeforeValidator(_one_or_more)] = []
    style_sheets: dict[str, Annotated[Path | None, BeforeValidator(_sheet_copy)]] = {}


class Locale(TomlTable):
    code: LocaleCode
    label: str = ""


class I18n(TomlTable):
    default_locale: LocaleCode | None = None
    locales: list[Locale] = []


class Version(TomlTable):
    id: Annotated[str, AfterValidator(_version_id)]
    label: str = ""


class Versions(TomlTable):
    archived: list[Version] = []


class Search(TomlTable):
    semantic_model: str | None = None


class Config(TomlTable):
    title: str | None = None
    description: str | None = None
    site: Annotated[str, AfterValidator(web_address)] | None = None
    generator: str | None = None
    allowed_origins: list[Annotated[str, AfterValidator(_origin)]] = []
    include_roots: list[Path] = []
    variables: Annotated[dict[str, str], BeforeValidator(_by_dotted_name)] = {}
    mcp: Mcp = Field(default_factory=Mcp)
    content: ContentSettings = Field(default_factory=ContentSettings)
    i18n: I18n = Field(default_factory=I18n)
    versions: Versions = Field(default_factory=Versions)
    search: Search = Field(default_factory=Search)

    _file: str = PrivateAttr(FILE_NAME)
    _text: str = PrivateAttr("")

    def error(self, location: Location, message: str) -> SourceError:
        """Return an error at the line of a setting."""
        return SourceError(self._file, _line(self._text, location), message)


def find_config(docs: Path, given: Path | None) -> Path | None:
    if given and not given.is_file():
        raise UserError(f"The settings file '{given}' does not exist.")
    return given or next((path for path in (docs / FILE_NAME, Path(FILE_NAME)) if path.is_file()), None)


def read_config(path: Path | None, diagnostics: Diagnostics) -> Config:
    """The settings. Where they have errors the defaults stand in, so that the same run can check the pages."""
    if path is None:
        return Config()
    try:
        text = read_text(path, str(path))
        config = Config.model_validate(tomllib.loads(text))
    except SourceError as error:
        diagnostics.errors.append(error)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        diagnostics.errors.append(syntax_error(error, text, str(path), "TOML"))
    except ValidationError as error:
        for item in error.errors():
            diagnostics.errors.append(SourceError(str(path), _line(text, item["loc"]), _explain(item)))
    else:
        config._file, config._text = str(path), text
        config.include_roots = [(path.parent / root).resolve() for root in config.include_roots]
        diagnostics.errors += _find_sheet_copies(config, path.parent)
        model = config.search.semantic_model
        if model and (path.parent / model).is_dir():
            config.search.semantic_model = (path.parent / model).resolve().as_posix()
        return config
    return Config()


def _find_sheet_copies(config: Config, folder: Path) -> list[SourceError]:
    """Make the paths in `content.style_sheets` start from `folder`, and return an error for each missing file."""
    errors = []
    sheets = config.content.style_sheets
    for address, copy in sheets.items():
        if copy is None:
            continue
        if is_file(folder / copy):
            sheets[address] = (folder / copy).resolve()
        else:
            sheets[address] = None  # The same run can then check the pages.
            message = f"there is no file '{copy}'. Save the style sheet there, or write false if it hides no text."
            errors.append(config.error(("content", "style_sheets", address), message))
    return errors


def _explain(error: ErrorDetails) -> str:
    names = [name for name in error["loc"] if isinstance(name, str)]
    key = ".".join(names)
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ')}."
    known = list(_keys(Config, ""))
    same_name = [other for other in known if other.rpartition(".")[2] == names[-1]]
    near = same_name[0] if same_name else closest_name(key, known)
    if near:
        return f"unknown key '{key}'. Did you mean '{near}'?"
    return f"unknown key '{key}'. The keys are {', '.join(Config.model_fields)}."


def _keys(kind: Any, prefix: str) -> Iterator[str]:
    arguments = getattr(kind, "__args__", None)
    if arguments:
        yield from _keys(arguments[-1], prefix + ("NAME." if len(arguments) == 2 else ""))
    for name, field in getattr(kind, "model_fields", {}).items():
        yield prefix + name
        yield from _keys(field.annotation, f"{prefix}{name}.")


def _line(text: str, location: Location) -> int:
    """Return the line of a key, or of an item in a list. A missing key has the line of its table."""

    def value_in(toml: str) -> Any:
        value: Any = tomllib.loads(toml)
        for step in location:
            try:
                value = value[step]
            except (LookupError, TypeError):
                return None
        return value

    value = value_in(text)
    if not location:
        return 1
    if isinstance(location[-1], str) and value is not None:
        return line_of(location[-1], text, lambda altered: value_in(altered) is not None)
    if isinstance(value, str) and value in text:
        return line_of(value, text, lambda altered: value_in(altered) == value)
    return _line(text, location[:-1])
