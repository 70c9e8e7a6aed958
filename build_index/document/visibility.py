"""Whether an element's attributes hide it from readers."""

import re
from collections.abc import Mapping
from typing import Any

# The quotes are those of a JSX style object, once it has been turned into text.
_HIDING_STYLE = re.compile(r"display'?\s*:\s*'?none|visibility'?\s*:\s*'?hidden", re.IGNORECASE)


def has_hiding_attributes(props: Mapping[str, Any]) -> bool:
    if "hidden" in props and props["hidden"] not in ("false", "until-found"):
        return True
    return "style" in props and bool(_HIDING_STYLE.search(str(props["style"])))
