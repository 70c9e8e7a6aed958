"""Putting each tab's label above its panel, so that all of them can be read in turn."""

from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from build_index.document.inline import omission_mark
from build_index.readers.html.cascade import HIDDEN_BY
from build_index.readers.html.parsing import (
    ancestors,
    attribute,
    child_elements,
    next_element,
    remove,
    select,
)

_TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab]"
_PANELS = "[role=tabpanel], .tab-pane"
_LEVELS_TO_PANELS = 4

Pairs = list[tuple[LexborNode, LexborNode]]  # each tab with its panel


class Panels(NamedTuple):
    ids: set[int]  # the `mem_id` of each
    has_empty: bool  # whether a script has yet to fill one


def label_panels(document: LexborHTMLParser, body: LexborNode) -> Panels:
    found = select(body, f"{_PANELS}, input[type=radio]")
    if not found:
        return Panels(set(), has_empty=False)
    panels = select(body, _PANELS)
    pairs = _aria_pairs(select(body, _TABS), panels) + _radio_pairs(body)
    # No reader can open the panel of a hidden tab.
    unreachable = {panel.mem_id for tab, panel in pairs if HIDDEN_BY in tab.attrs}
    pairs = [(tab, panel) for tab, panel in pairs if HIDDEN_BY not in tab.attrs]
    tab_counts = Counter(panel.mem_id for _, panel in pairs)
    empty = [panel for _, panel in pairs if not panel.text().strip() and not panel.css_first("img, svg, iframe, video")]
    for panel in empty:
        panel.insert_child(omission_mark("tab that needs JavaScript"))
    for tab, panel in pairs:
        # Several tabs that share one panel only filter it.
        if panel.first_child is not None and tab_counts[panel.mem_id] == 1:
            title = document.create_node("summary")
            for part in list(tab.iter(include_text=True)):
                title.insert_child(part)
            panel.first_child.insert_before(title)
        remove(tab)
    reachable = {panel.mem_id for panel in panels} - unreachable
    return Panels(reachable | set(tab_counts), has_empty=bool(empty))


def _aria_pairs(tabs: list[LexborNode], panels: list[LexborNode]) -> Pairs:
    by_id = {panel.id: panel for panel in panels if panel.id}
    by_tab_id = {attribute(panel, "aria-labelledby"): panel for panel in panels}
    pairs = []
    unnamed: dict[int, list[LexborNode]] = defaultdict(list)  # by the list that they are in
    for tab in tabs:
        target = attribute(tab, "aria-controls") or attribute(tab, "href").removeprefix("#")
        panel = by_id.get(target) or by_tab_id.get(tab.id or "?")
        if panel:
            pairs.append((tab, panel))
            continue
        holder = next((parent for parent in ancestors(tab) if parent.tag != "li"), tab)
        unnamed[holder.mem_id].append(tab)
    for group in unnamed.values():
        pairs += _in_order(group, _panels_after(group[-1]))
    return pairs


def _panels_after(tab: LexborNode) -> list[LexborNode]:
    """Return the run of panels that follows the list that a tab is in."""
    for holder in (tab, *islice(ancestors(tab), _LEVELS_TO_PANELS)):
        following = next_element(holder)
        panel = following.css_first(_PANELS) if following else None
        panels = []
        while panel is not None and attribute(panel, "role") == "tabpanel":
            panels.append(panel)
            panel = next_element(panel)
        if panels:
            return panels
    return []


def _radio_pairs(body: LexborNode) -> Pairs:
    """Tabs that need no script are radio buttons. A panel follows its label, or all panels follow all labels."""
    radios = {radio.id for radio in body.css("input[type=radio][id]")}
    if not radios:
        return []
    groups: dict[int, list[LexborNode]] = defaultdict(list)
    for label in body.css("label[for]"):
        if attribute(label, "for") in radios and label.parent is not None:
            groups[label.parent.mem_id].append(label)
    pairs = []
    for labels in groups.values():
        followers = [element for element in map(next_element, labels) if element and element.tag == "div"]
        if len(followers) < len(labels):
            holder = next_element(next(ancestors(labels[0])))
            followers = child_elements(holder) if holder else []
        pairs += _in_order(labels, followers)
    return pairs


def _in_order(tabs: list[LexborNode], panels: list[LexborNode]) -> Pairs:
    if len(tabs) != len(panels):
        return []
    return list(zip(tabs, panels, strict=True))
