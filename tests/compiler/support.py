from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, open_release
from tests.support.clients import Client


def front(fields, body="Text.\n"):
    return f"---\n{fields}\n---\n{body}"


class Built:
    """What `frontdesk build` made of a folder, as an agent sees it."""

    def __init__(self, run, folder):
        assert run.status == 0, run.err
        self.summary = run.out
        warnings, _, report = run.err.partition("warning: Agents will not get all of these docs:\n")
        self.warnings = [line for line in warnings.splitlines() if line.startswith("warning: ")]
        self.losses = [line.removeprefix("  - ") for line in report.splitlines()]
        self.folder = folder
        self.release = open_release(folder)
        self.client = Client(docs_app(LocalProvider(self.release)))
        self.pages = {page.route: page for page in self.release.files.pages}

    def text(self, route):
        return self.client.text("get_page", route=route)

    def urls(self):
        return {page["route"]: page["url"] for page in self.client.tool("list_pages", version="all")}

    def anchors(self, route):
        return [section.anchor for section in self.release.files.outline(list(self.pages).index(route))]

    def sidebar(self, **arguments):
        def labels(nodes):
            return [
                {node["label"]: labels(node["children"])} if "children" in node else node["label"] for node in nodes
            ]

        return labels(self.client.tool("get_navigation", **arguments)["sidebar"])

    def holds(self, word):
        return any(word.encode() in path.read_bytes().lower() for path in self.folder.rglob("*") if path.is_file())
