"""The pages that an API description gives: one for each operation, and those that list them."""

import re
from functools import lru_cache

from build_index.document.inline import plain_text
from build_index.document.nodes import Code, Element, Heading, Link, List, ListItem, Node, Paragraph, Text, Unsearched
from build_index.document.tree import find_all
from build_index.openapi.model import Api
from build_index.readers.markdown.context import PageContext
from build_index.readers.openapi.operation import OperationReader, scheme_words
from build_index.readers.openapi.prose import Prose
from build_index.readers.openapi.shapes import Shapes
from build_index.site.api_losses import BROKEN_REFERENCE, report
from build_index.site.sources import ApiPage
from frontdesk.problems import shorten

MAX_SUMMARY = 200

_shapes_of = lru_cache(maxsize=4)(Shapes)  # The pages of one description are read in a row.


def read_api_page(page: ApiPage, own_text: list[Node], context: PageContext) -> list[Node]:
    """`own_text` is what the owner wrote for this page, outside the description."""
    if page.operation is None:
        return _index(page, Prose(page.api.file, page.api.file.name, context))
    shapes = _shapes_of(page.api)
    shapes.errors.clear()
    reader = OperationReader(page.operation, shapes, Prose(page.api.file, page.operation.label, context))
    blocks = [*reader.introduction(), *own_text, *reader.reference()]
    for error in dict.fromkeys(shapes.errors):
        report(BROKEN_REFERENCE, page.operation.label, error, context.diagnostics)
    return blocks


def describe_api_page(page: ApiPage, context: PageContext) -> str:
    """Return what lists and hits say of an operation: its method and path, and its first sentence."""
    operation = page.operation
    if operation is None:
        return ""
    label = f"Webhook {operation.path}" if operation.is_webhook else operation.label
    blocks = Prose(page.api.file, operation.label, context).blocks(operation.description)
    first = next((block for block in blocks if isinstance(block, Paragraph)), None)
    if first is None or find_all([first], Element):
        return label
    sentence = re.split(r"(?<=[.!?]) (?=[A-Z])", plain_text(first.children), maxsplit=1)[0]
    return f"{label}: {shorten(sentence, MAX_SUMMARY)}".rstrip(": ")


def _index(page: ApiPage, prose: Prose) -> list[Node]:
    api = page.api
    if page.tag:
        blocks = prose.blocks(api.tags[page.tag].description if page.tag in api.tags else "")
    else:
        blocks = prose.blocks(api.description) + _overview(api, prose)
    items: list[Node] = []
    for title, url, label in page.links:
        line: list[Node] = [Link([Text(title)], url)]
        if label and label != title:
            line += [Text(": "), Code(label)]
        items.append(ListItem([Paragraph(line)]))
    # A search should find an operation's own page, and not the list that names it.
    return [*blocks, Unsearched([Heading([Text("Operations")], 2), List(items)])]


def _overview(api: Api, prose: Prose) -> list[Node]:
    facts: list[Node] = []
    if api.version:
        facts.append(ListItem([Paragraph([Text(f"Version: {api.version}")])]))
    for server in api.servers:
        facts.append(ListItem(prose.item([Text("Base URL "), Code(server.url or "/")], server.description)))
    choices = [choice for operation in api.operations if not operation.hidden for choice in operation.security]
    schemes = dict.fromkeys(credential.scheme for choice in choices for credential in choice)
    if not schemes:
        return [List(facts)]
    items: list[Node] = [ListItem(prose.item(scheme_words(scheme), scheme.description)) for scheme in schemes]
    return [List(facts), Heading([Text("Authentication")], 2), List(items)]
