"""Settings that shorten a function's cold start. A handler's module calls one before its imports, and one after."""

import gc
import os

# Python's default is 700 or 2,000 new objects, at which a first request would collect dozens of times.
GC_THRESHOLD = 20_000


def before_imports() -> None:
    gc.disable()  # Importing makes many objects and no garbage.
    # pydantic would read the metadata of every installed package, and no layer has a plugin.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


def after_imports() -> None:
    """Make later collections skip all that exists now. It is never freed, so no release may be open yet."""
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()
