"""Vue's conditions: `v-if`, `v-else-if`, `v-else` and `v-show`."""

from build_index.data import Computed
from build_index.document.nodes import Node, Omission
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.modules import evaluate, is_truthy
from build_index.readers.markdown.spans import TagSpan
from build_index.readers.markdown.templates import UNDECIDED
from build_index.syntax import Syntax


class VueConditions:
    """Decides which elements of one parent are shown. It must see them in order, since `v-else` depends on the last."""

    def __init__(self, context: PageContext, syntax: frozenset[Syntax]) -> None:
        self._context = context
        self._syntax = syntax
        self._skips_later_branches = False

    def replacement(self, tag: TagSpan) -> list[Node] | None:
        """Return what stands in the place of an element that is not shown, and None for one that is."""
        props = tag.props
        if "v-if" in props:
            return self._branch(str(props["v-if"]))
        if "v-else-if" in props or "v-else" in props:
            if self._skips_later_branches:
                return []
            return self._branch(str(props.get("v-else-if", "true")))
        # `v-show` on anything unknown is a toggle, which readers can open.
        if "v-show" in props and self._decide(str(props["v-show"])) is False:
            return []
        return None

    def _branch(self, condition: str) -> list[Node] | None:
        verdict = self._decide(condition)
        if verdict is None and Syntax.VUE not in self._syntax:
            # With no Vue to run it, the element is text that people see.
            self._skips_later_branches = False
            return None
        self._skips_later_branches = verdict is not False
        if verdict is None:
            self._context.diagnostics.lose(UNDECIDED, f"v-if {condition}")
            return [Omission("conditional text")]
        return None if verdict else []

    def _decide(self, condition: str) -> bool | None:
        """Return None if the condition cannot be decided."""
        fields = self._context.fields
        names = {"$frontmatter": fields, "frontmatter": fields, **self._context.settings.variables}
        value = evaluate(condition, "", names)
        if isinstance(value, Computed):
            return None
        return is_truthy(value)
