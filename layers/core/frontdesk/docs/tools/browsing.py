from collections.abc import Iterable, Iterator
from itertools import count, groupby
from typing import Any, NamedTuple

from pydantic import Field

from frontdesk.content import is_under
from frontdesk.docs.context import DocsContext
from frontdesk.docs.navigation import NavNode, NavTab, Tree
from frontdesk.docs.paging import PAYLOAD_BYTES, fitting, json_size, make_cursor, read_offset
from frontdesk.docs.scopes import Place, chosen_locale, chosen_version
from frontdesk.docs.tools.blocks import CONTINUE, text_blocks
from frontdesk.models import Model, TextOrNull
from frontdesk.operations import operation
from frontdesk.problems import Problem, shorten
from frontdesk.wording import listed


class TreeArguments(Place):
    depth: int | None = Field(None, ge=1, description="How many levels to show. Default: as many as fit.")


class BrowseArguments(TreeArguments):
    cursor: str | None = Field(None, description="The nextCursor of the previous reply.")


class Navigation(Model):
    root: str
    brand_href: str
    sidebar: list[NavNode]
    tabs: list[NavTab]
    # Parts of a site's header. We have none, but clients read these keys.
    actions: tuple[Any, ...] = ()
    featured: tuple[Any, ...] = ()
    selectors: tuple[Any, ...] = ()
    cta: TextOrNull = ""


class NavigationPart(Model):
    navigation: Navigation
    next_cursor: str | None = None
    hint: str | None = None


class Leaf(NamedTuple):
    groups: tuple[NavNode, ...]  # outermost first
    node: NavNode


@operation(
    "Get navigation", present=lambda part: text_blocks(part.navigation, nextCursor=part.next_cursor, hint=part.hint)
)
def get_navigation(context: DocsContext, arguments: BrowseArguments) -> NavigationPart:
    """Show how the docs are organised, as a tree of groups and pages. On a large site, groups come closed,
    with the number of pages `omitted`: pass a group's path as prefix to open it."""
    navigation = navigation_of(context, arguments)
    hints = []
    if arguments.depth is None and (depth := _depth_that_fits(navigation.sidebar)):
        navigation.sidebar = _cut(navigation.sidebar, depth)
        if any(leaf.node.omitted for leaf in _leaves(navigation.sidebar)):
            hints.append(f"Cut at depth {depth}. Pass a group's path as prefix, or a greater depth, to see more.")

    leaves = list(_leaves(navigation.sidebar))
    subject = f"{context.release.manifest.id} {arguments.model_dump_json(exclude={'cursor'})}"
    start = read_offset(subject, arguments.cursor, range(len(leaves))) if arguments.cursor else 0
    end = start + _how_many_fit(leaves[start:])
    navigation.sidebar = _regrow(leaves[start:end])
    if end == len(leaves):
        return NavigationPart(navigation=navigation, hint=" ".join(hints) or None)
    return NavigationPart(
        navigation=navigation, next_cursor=make_cursor(subject, end), hint=" ".join([*hints, CONTINUE])
    )


def navigation_of(context: DocsContext, arguments: TreeArguments) -> Navigation:
    tree, every_tree = _chosen_tree(context, arguments), context.release.files.navigation
    if tree is None:
        return Navigation(root="/", brand_href="/", sidebar=[], tabs=[])
    sidebar = _under(tree.sidebar, arguments.folder) if arguments.folder else tree.sidebar
    sidebar = _cut(sidebar, arguments.depth) if arguments.depth else sidebar
    home = next((other.root for other in every_tree if (other.locale, other.version) == (tree.locale, "")), tree.root)
    return Navigation(root=tree.root, brand_href=home, sidebar=sidebar, tabs=tree.tabs)


def _chosen_tree(context: DocsContext, place: Place) -> Tree | None:
    """A prefix such as /fr/guides says which tree is meant as well as `locale` does."""
    settings = context.settings
    locale, version = chosen_locale(settings, place.locale), chosen_version(settings, place.version)
    trees = [
        tree
        for tree in context.release.files.navigation
        if locale in {None, tree.locale} and (tree.version == version or not place.version)
    ]
    rooted = [tree for tree in trees if is_under(place.folder, tree.root) and tree.sidebar]
    default = next((tree for tree in trees if tree.version == version), None)
    return max(rooted, key=lambda tree: len(tree.root), default=default)


def _under(sidebar: list[NavNode], folder: str) -> list[NavNode]:
    nodes = _pruned(sidebar, folder)
    if not nodes:
        paths = listed(dict.fromkeys(path for node in sidebar if (path := node.path or node.route)))
        raise Problem(404, "UNKNOWN_PREFIX", f"No page is under {shorten(folder)!r}.", f"The top level has: {paths}.")
    while len(nodes) == 1 and nodes[0].children:
        nodes = nodes[0].children
    return nodes


def _pruned(nodes: list[NavNode], folder: str) -> list[NavNode]:
    """A group in the folder stays whole, since a slug may take a page's route out of it."""
    kept = []
    for node in nodes:
        if is_under((node.path if node.children else node.route) or "", folder):
            kept.append(node)
        elif node.children and (children := _pruned(node.children, folder)):
            kept.append(node.model_copy(update={"children": children}))
    return kept


def _leaves(nodes: list[NavNode], groups: tuple[NavNode, ...] = ()) -> Iterator[Leaf]:
    for node in nodes:
        if node.children:
            yield from _leaves(node.children, (*groups, node))
        else:
            yield Leaf(groups, node)


def _regrow(leaves: Iterable[Leaf], level: int = 0) -> list[NavNode]:
    """The tree that holds just these leaves."""
    nodes = []
    for group_id, run in groupby(leaves, lambda leaf: id(leaf.groups[level]) if level < len(leaf.groups) else None):
        members = list(run)
        if group_id is None:
            nodes += [leaf.node for leaf in members]
        else:
            nodes.append(members[0].groups[level].model_copy(update={"children": _regrow(members, level + 1)}))
    return nodes


def _cut(nodes: list[NavNode], depth: int) -> list[NavNode]:
    def shorter(children: list[NavNode]) -> dict[str, Any]:
        return {"children": _cut(children, depth - 1)} if depth > 1 else {"children": [], "omitted": _count(children)}

    return [node.model_copy(update=shorter(node.children)) if node.children else node for node in nodes]


def _count(nodes: list[NavNode]) -> int:
    return sum(_count(node.children) if node.children else 1 for node in nodes)


def _depth_that_fits(sidebar: list[NavNode]) -> int | None:
    """The deepest cut that fits one reply, and at least 1. None when the whole tree fits."""
    room, level = PAYLOAD_BYTES, sidebar
    for depth in count(1):
        for node in level:
            room -= _own_size(node) + 1
            if room < 0:
                return max(depth - 1, 1)
        level = [child for node in level for child in node.children or ()]
        if not level:
            break
    return None


def _how_many_fit(leaves: list[Leaf]) -> int:
    counted: set[int] = set()

    def size(leaf: Leaf) -> int:
        fresh = [group for group in leaf.groups if id(group) not in counted]
        counted.update(map(id, fresh))
        return json_size(leaf.node) + sum(map(_own_size, fresh))

    return len(fitting(leaves, size))


def _own_size(node: NavNode) -> int:
    return json_size(node.model_copy(update={"children": [], "omitted": 99_999}) if node.children else node)
