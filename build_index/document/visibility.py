"""Whether an element's attributes hide it from readers."""

import re
from collections.abc import Mapping
from typing import Any

# The quotes are those of a JSX style object, once it has been turned into text.
_HIDING_STYLE = re.compile(r"display'?\s*:\s*'?none|visibility'?\s*:\s*'?hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden"})
# Tailwind's `md:block` and Bootstrap's `d-md-block` show the element again on some screens, and a script shows a tab.
_SHOWING_CLASS = re.compile(r":|\bd-[a-z]{2,5}-|\btabs?\b|pane")


def has_hiding_attributes(props: Mapping[str, Any]) -> bool:
    if "hidden" in props and props["hidden"] not in ("false", "until-found"):
        return True
    if _has_hiding_class(props.get("class") or props.get("className")):
        return True
    return "style" in props and bool(_HIDING_STYLE.search(str(props["style"])))


def _has_hiding_class(classes: object) -> bool:
    if not isinstance(classes, str) or _HIDING_CLASSES.isdisjoint(classes.split()):
        return False
    return not _SHOWING_CLASS.search(classes)
