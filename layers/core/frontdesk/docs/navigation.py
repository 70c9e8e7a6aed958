"""A site's navigation, in the shape that agents get it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from frontdesk.models import Model
from frontdesk.problems import shorten

# Tools shorten longer text, so that one page cannot fill a reply.
MAX_TITLE_LENGTH = 300
MAX_DESCRIPTION_LENGTH = 1_000

Label = Annotated[str, AfterValidator(lambda text: shorten(text, MAX_TITLE_LENGTH))]
Description = Annotated[str, AfterValidator(lambda text: shorten(text, MAX_DESCRIPTION_LENGTH))]


class NavNode(Model):
    """A page, or a group of nodes."""

    kind: Literal["page", "group"]
    label: Label
    route: str | None = None  # a group has one when it has an index page
    page_id: str | None = None
    description: Description | None = None
    icon: str | None = None
    badge: str | None = None
    deprecated: bool | None = None
    display: str | None = None
    path: str | None = None  # the route prefix of a group's folder
    collapsed: bool | None = None
    children: "list[NavNode] | None" = None
    omitted: int | None = None  # how many pages lie below a group whose children were cut


class NavTab(Model):
    label: Label
    path: str
    href: str | None = None
    icon: str | None = None


class Tree(Model):
    """The navigation of one locale and version."""

    locale: str
    version: str = ""
    root: str = "/"
    sidebar: list[NavNode]
    tabs: list[NavTab] = Field(default_factory=list)
