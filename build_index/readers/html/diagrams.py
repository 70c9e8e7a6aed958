"""The labels of a diagram that is drawn in SVG."""

from selectolax.lexbor import LexborNode

from build_index.readers.html.parsing import attribute, words_in

_CELL_WIDTH = 8  # of one character of a diagram that was written as text


def diagram_labels(svg: LexborNode) -> list[str]:
    elements = svg.css("text, foreignObject")
    labels = [words_in(element) for element in elements]
    places = [(attribute(element, "y"), attribute(element, "x")) for element in elements]
    is_on_grid = all(number.isdecimal() and len(number) < 9 for place in places for number in place)
    if is_on_grid and all(len(label) == 1 for label in labels):
        return _joined(sorted((int(y), int(x), label) for (y, x), label in zip(places, labels, strict=True)))
    return labels


def _joined(characters: list[tuple[int, int, str]]) -> list[str]:
    """GoAT, which Hugo uses, places each character by itself. One empty cell between two is a space."""
    labels: list[str] = []
    last_y = last_x = -1
    for y, x, character in characters:
        if y != last_y or x - last_x > 2 * _CELL_WIDTH:
            labels.append("")
        elif x - last_x > _CELL_WIDTH:
            labels[-1] += " "
        labels[-1] += character
        last_y, last_x = y, x
    return labels
