"""The pages that no file stands behind, because an API description gives them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from build_index.data import Data
from build_index.front_matter import FrontMatter
from build_index.openapi.model import Api, ApiOperation
from build_index.site.settings import Entry
from build_index.site.sources import ApiPage, Candidate, Mount, SourceFile

WEBHOOKS = "Webhooks"
MAX_SLUG = 100
LESSER_BOOST = 0.8  # in search, for webhooks, deprecated operations and the lists of a tag
DEPTH_PENALTY = 0.06  # for each further fixed segment of a path


def shown_operations(api: Api) -> list[ApiOperation]:
    return [operation for operation in api.operations_and_webhooks if not operation.hidden]


def group_of(api: Api, operation: ApiOperation) -> str:
    """Return the label of the group that an operation is listed in, if any."""
    if operation.tags:
        tag = api.tags.get(operation.tags[0])
        return tag.title if tag else operation.tags[0]
    return WEBHOOKS if operation.is_webhook else ""


def operation_fields(api: Api, operation: ApiOperation) -> Data:
    """Return the front matter that an operation implies."""
    fields: Data = {"title": operation.title, "search": {"keywords": [operation.id, operation.label]}}
    if operation.deprecated:
        fields["deprecated"] = "true"
    return fields | {"boost": f"{_boost(api, operation):.3f}"}


def _boost(api: Api, operation: ApiOperation) -> float:
    """A question most often means the general operation, and not a special case whose title has more of its words."""
    if operation.deprecated or operation.is_webhook:
        return LESSER_BOOST
    extra_depth = max(0, _depth(operation) - _shallow_depth(api))
    return max(LESSER_BOOST, 1 - DEPTH_PENALTY * extra_depth)


def _depth(operation: ApiOperation) -> int:
    return sum(not part.startswith("{") for part in operation.path.split("/") if part)


@lru_cache(maxsize=4)
def _shallow_depth(api: Api) -> int:
    """Return the depth that a tenth of the paths are within, since all may start with a prefix such as /api/v1."""
    depths = sorted(map(_depth, api.operations))
    return depths[len(depths) // 10]


def generated_file(page: ApiPage, mount: Mount, fields: Data, body: str = "") -> Candidate:
    """Return what stands for a page's file. `fields` are its front matter."""
    file = page.api.file
    part = page.operation.label if page.operation else page.tag
    name = f"{file.name}#{part}" if part else file.name
    content = FrontMatter(fields, file.name), body
    path = f"{file.path}#{page.url.replace('/', ' ')}#"  # No file has it, and it has no extension.
    return Candidate(path, name, mount, page.url.strip("/") or "index", lambda _: content, page)


class UniqueUrls:
    """Numbers a URL that an earlier page has, as Mintlify does."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def __contains__(self, url: str) -> bool:
        return url in self._repeats

    def take(self, wanted: str) -> str:
        url = wanted
        while url in self._repeats:
            self._repeats[wanted] += 1
            url = f"{wanted}-{self._repeats[wanted]}"
        self._repeats[url] = 0
        return url


def standalone_pages(api: Api, mount: Mount, top: str) -> list[Candidate]:
    """Return the pages of a description that no generator places: one at `top`, one for each tag, and the rest."""
    by_tag: dict[str, list[ApiOperation]] = {name: [] for name in ["", *api.tags]}
    for operation in shown_operations(api):
        by_tag.setdefault(next(iter(operation.tags), group_of(api, operation)), []).append(operation)
    title = api.title or "API reference"
    groups = (title,) if top else ()
    urls = UniqueUrls()
    files = []
    links = []
    for tag, operations in by_tag.items():
        if not operations:
            continue
        if not tag:
            files += _operation_files(api, operations, mount, top, groups, urls)
            links += _links(files)
            continue
        label = group_of(api, operations[0])
        url = urls.take(f"{top}/{_slug(tag)}")
        members = _operation_files(api, operations, mount, url, (*groups, label), urls)
        index = ApiPage(api, url=url, groups=(*groups, label), tag=tag, links=_links(members))
        files += [generated_file(index, mount, {"title": label, "boost": str(LESSER_BOOST)}), *members]
        links.append((label, url, ""))
    if not files:
        return []
    overview = ApiPage(api, url=top or "/", groups=groups, links=links)
    return [generated_file(overview, mount, {"title": title}), *files]


def _operation_files(
    api: Api, operations: list[ApiOperation], mount: Mount, parent: str, groups: tuple[str, ...], urls: UniqueUrls
) -> list[Candidate]:
    files = []
    for operation in operations:
        page = ApiPage(api, operation, urls.take(f"{parent}/{_slug(operation.title)}"), groups)
        files.append(generated_file(page, mount, operation_fields(api, operation)))
    return files


def _links(files: Iterable[Candidate]) -> list[tuple[str, str, str]]:
    pages = [file.api for file in files if file.api]
    return [(page.operation.title, page.url, page.operation.endpoint) for page in pages if page.operation]


def _slug(text: str) -> str:
    text = re.sub("['’]", "", unicodedata.normalize("NFC", text.lower()))
    # Marks are kept with letters and numbers, since many scripts write their vowels with them.
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text[:MAX_SLUG])
    slug = "-".join(words.split())
    # A route cannot end with "index", which stands for the folder.
    return slug if slug not in {"", "index"} else f"{slug}-page".lstrip("-")


def is_standalone(source: SourceFile) -> bool:
    """Return whether a page is generated, and has no place in the site's own navigation."""
    return bool(source.api and source.api.url and not source.api.entry_ids)


def api_sidebars(sources: Sequence[SourceFile]) -> dict[int | None, list[Entry]]:
    """Return the entries of generated pages, by the id of the navigation entry that they stand at, if any."""
    members: dict[int | None, list[tuple[tuple[str, ...], SourceFile]]] = defaultdict(list)
    for source in sources:
        if source.api and source.api.url:
            for entry_id in source.api.entry_ids or [None]:
                members[entry_id].append((source.api.groups, source))
    return {entry_id: list(_entries(pages)) for entry_id, pages in members.items()}


def _entries(pages: list[tuple[tuple[str, ...], SourceFile]]) -> Iterator[Entry]:
    by_group: dict[str, list[tuple[tuple[str, ...], SourceFile]]] = defaultdict(list)
    for groups, source in pages:
        if groups:
            by_group[groups[0]].append((groups[1:], source))
        else:
            yield Entry(source=source)
    for label, members in by_group.items():
        yield Entry(label, children=list(_entries(members)))


def with_operation(file: Candidate, api: Api, operation: ApiOperation) -> Candidate:
    """Return a written page that shows an operation below its own text."""
    fields = operation_fields(api, operation) | file.front_matter.fields
    content = replace(file.front_matter, fields=fields), file.body
    return replace(file, read=lambda _: content, api=ApiPage(api, operation))
