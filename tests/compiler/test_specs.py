"""Every example of the CommonMark and GFM specs shows the same text and code once it has been compiled."""

import pyromark
import pytest

from frontdesk.problems import UserError
from tests.support.specs import commonmark_examples, gfm_examples, visible

pytestmark = pytest.mark.services

GFM = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_TASKLISTS

# The deliberate differences, with the numbers of the examples that show each.
EXCEPTIONS = {
    "Markdown in an HTML block is read as Markdown, as MDX does and as authors mean it": {
        "CommonMark": [150, 151, 155, 159, 161, 162, 164, 165, 166, 171, 177, 178, 186, 189],
        "GFM": [120, 121, 125, 129, 131, 132, 134, 135, 136, 146, 147, 155, 158],
    },
    "`<pre>` is code throughout, and loses its leading blank line": {"CommonMark": [148, 169], "GFM": [118, 139]},
    "Indentation inside an HTML table shows nesting, not code": {"CommonMark": [191], "GFM": [160]},
    "`<Warning>` is a component": {"CommonMark": [163], "GFM": [133]},
    "A `<style>` that is never closed is kept as text": {"CommonMark": [173], "GFM": [142]},
    "A tag that browsers accept is a tag": {"CommonMark": [91, 622], "GFM": [61, 641]},
    "A link with no text shows where it leads": {"CommonMark": [484]},
    "A cell beyond the header's is kept": {"GFM": [204]},
    "An HTML image is set apart from the text beside it": {"CommonMark": [475], "GFM": [484]},
    "CommonMark has since changed what a comment is": {"GFM": [645, 646]},
    "GitHub's filter of unsafe tags is not applied, since agents get no HTML page": {"GFM": [653]},
}


def differs(compile_page, example):
    try:
        markdown = compile_page(f"# T\n\n{example.markdown}", "md").markdown.decode()
    except UserError:
        return True
    ours = visible(pyromark.html(markdown.removeprefix("# T\n"), options=GFM))
    expected = visible(example.html)
    return ours.text != expected.text or trimmed(ours.code) != trimmed(expected.code)


def trimmed(blocks):
    """HTML's `<pre>` need not end with a line break, while a fenced block does."""
    return [block.removesuffix("\n") for block in blocks]


@pytest.mark.parametrize(("spec", "examples"), [("CommonMark", commonmark_examples), ("GFM", gfm_examples)])
def test_examples_keep_their_text_and_code(compile_page, spec, examples):
    changed = {example.number for example in examples() if differs(compile_page, example)}
    assert changed == {number for numbers in EXCEPTIONS.values() for number in numbers.get(spec, ())}
