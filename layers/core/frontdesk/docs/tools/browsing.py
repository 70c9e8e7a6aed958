"""The `get_navigation` tool."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby
from typing import Any, NamedTuple

from pydantic import Field

from frontdesk.content import is_under
from frontdesk.docs.context import DocsContext
from frontdesk.docs.navigation import NavNode, NavTab, Tree
from frontdesk.docs.paging import PAYLOAD_BYTES, json_size
from frontdesk.docs.scopes import LocationFilters, chosen_locale, chosen_version
from frontdesk.docs.tools.replies import CONTINUE_HINT, text_blocks
from frontdesk.models import Model, TextOrNull
from frontdesk.operations import operation
from frontdesk.paging import decode_offset, encode_cursor, take_within_budget
from frontdesk.problems import Problem, shorten
from frontdesk.wording import listed


class TreeArguments(LocationFilters):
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


class NavLeaf(NamedTuple):
    groups: tuple[NavNode, ...]  # outermost first
    node: NavNode


def _present(part: NavigationPart) -> list[str]:
    return text_blocks(part.navigation, nextCursor=part.next_cursor, hint=part.hint)


@operation("Get navigation", present=_present)
def get_navigation(context: DocsContext, arguments: BrowseArguments) -> NavigationPart:
    """Show how the docs are organised, as a tree of groups and pages. On a large site, groups come closed,
    with the number of pages `omitted`: pass a group's path as prefix to open it."""
    navigation = navigation_of(context, arguments)
    hints = []
    depth = None if arguments.depth else _depth_that_fits(navigation.sidebar)
    if depth:
        navigation.sidebar = _cut_at_depth(navigation.sidebar, depth)
        if any(leaf.node.omitted for leaf in _leaves(navigation.sidebar)):
            hints.append(f"Cut at depth {depth}. Pass a group's path as prefix, or a greater depth, to see more.")

    leaves = list(_leaves(navigation.sidebar))
    listing = f"{context.release.manifest.id} {arguments.model_dump_json(exclude={'cursor'})}"
    start = decode_offset(listing, arguments.cursor, range(len(leaves))) if arguments.cursor else 0
    end = start + _how_many_fit(leaves[start:])
    navigation.sidebar = _tree_of(leaves[start:end])
    next_cursor = None
    if end < len(leaves):
        next_cursor = encode_cursor(listing, end)
        hints.append(CONTINUE_HINT)
    return NavigationPart(navigation=navigation, next_cursor=next_cursor, hint=" ".join(hints) or None)


def navigation_of(context: DocsContext, arguments: TreeArguments) -> Navigation:
    tree = _chosen_tree(context, arguments)
    if tree is None:
        return Navigation(root="/", brand_href="/", sidebar=[], tabs=[])
    sidebar = tree.sidebar
    if arguments.folder:
        sidebar = _subtree(sidebar, arguments.folder)
    if arguments.depth:
        sidebar = _cut_at_depth(sidebar, arguments.depth)
    current_roots = {other.locale: other.root for other in context.release.files.navigation if not other.version}
    home = current_roots.get(tree.locale, tree.root)
    return Navigation(root=tree.root, brand_href=home, sidebar=sidebar, tabs=tree.tabs)


def _chosen_tree(context: DocsContext, arguments: LocationFilters) -> Tree | None:
    """Return the tree of the locale and version asked for. A prefix such as /fr/guides also selects one."""
    locale = chosen_locale(context.settings, arguments.locale)
    version = chosen_version(context.settings, arguments.version)
    trees = [
        tree
        for tree in context.release.files.navigation
        if locale in {None, tree.locale} and (tree.version == version or not arguments.version)
    ]
    rooted = [tree for tree in trees if is_under(arguments.folder, tree.root) and tree.sidebar]
    default = next((tree for tree in trees if tree.version == version), None)
    return max(rooted, key=lambda tree: len(tree.root), default=default)


def _subtree(sidebar: list[NavNode], folder: str) -> list[NavNode]:
    nodes = _nodes_under(sidebar, folder)
    if not nodes:
        top_level = dict.fromkeys(node.path or node.route for node in sidebar)
        paths = listed(path for path in top_level if path)
        raise Problem(404, "UNKNOWN_PREFIX", f"No page is under {shorten(folder)!r}.", f"The top level has: {paths}.")
    while len(nodes) == 1 and nodes[0].children:
        nodes = nodes[0].children
    return nodes


def _nodes_under(nodes: list[NavNode], folder: str) -> list[NavNode]:
    """A group in the folder stays whole, since a slug may take a page's route out of it."""
    kept = []
    for node in nodes:
        path = node.path if node.children else node.route
        if is_under(path or "", folder):
            kept.append(node)
            continue
        children = _nodes_under(node.children or [], folder)
        if children:
            kept.append(node.model_copy(update={"children": children}))
    return kept


def _leaves(nodes: list[NavNode], groups: tuple[NavNode, ...] = ()) -> Iterator[NavLeaf]:
    for node in nodes:
        if node.children:
            yield from _leaves(node.children, (*groups, node))
        else:
            yield NavLeaf(groups, node)


def _tree_of(leaves: Iterable[NavLeaf], level: int = 0) -> list[NavNode]:
    """Return the tree that holds just these leaves."""

    def group_at_level(leaf: NavLeaf) -> int | None:
        return id(leaf.groups[level]) if level < len(leaf.groups) else None

    nodes = []
    for group_id, run in groupby(leaves, group_at_level):
        members = list(run)
        if group_id is None:
            nodes += [leaf.node for leaf in members]
        else:
            group = members[0].groups[level]
            nodes.append(group.model_copy(update={"children": _tree_of(members, level + 1)}))
    return nodes


def _cut_at_depth(nodes: list[NavNode], depth: int) -> list[NavNode]:
    kept = []
    for node in nodes:
        if not node.children:
            kept.append(node)
        elif depth > 1:
            kept.append(node.model_copy(update={"children": _cut_at_depth(node.children, depth - 1)}))
        else:
            kept.append(node.model_copy(update={"children": [], "omitted": _count_pages(node.children)}))
    return kept


def _count_pages(nodes: list[NavNode]) -> int:
    return sum(_count_pages(node.children) if node.children else 1 for node in nodes)


def _depth_that_fits(sidebar: list[NavNode]) -> int | None:
    """Return the greatest depth that fits one reply, and at least 1. None if the whole tree fits."""
    room = PAYLOAD_BYTES
    level = sidebar
    for depth in count(1):
        for node in level:
            room -= _own_size(node)
            if room < 0:
                return max(depth - 1, 1)
        level = [child for node in level for child in node.children or ()]
        if not level:
            break
    return None


def _how_many_fit(leaves: list[NavLeaf]) -> int:
    counted: set[int] = set()

    def size(leaf: NavLeaf) -> int:
        new_groups = [group for group in leaf.groups if id(group) not in counted]
        counted.update(map(id, new_groups))
        return json_size(leaf.node) + sum(map(_own_size, new_groups))

    fitting, _ = take_within_budget(leaves, size, PAYLOAD_BYTES)
    return len(fitting)


def _own_size(node: NavNode) -> int:
    """Return the size of a node without its children, with room for the count that would replace them."""
    if node.children:
        node = node.model_copy(update={"children": [], "omitted": 99_999})
    return json_size(node)
