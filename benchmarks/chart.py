"""The one chart: a pair of bars for each measure, Frontdesk's above Blume's."""

WIDTH = 720
LABEL_WIDTH = 230
MAX_BAR_WIDTH = 340
ROW_HEIGHT = 58
STYLE = """text { font: 14px system-ui, sans-serif; fill: #1d211f } .note { fill: #5c635f }
.page { fill: #fbfaf7 } .ours { fill: #17654d } .peer { fill: #b4b8b2 }"""


def bar_chart(title, rows):
    """`rows` holds (measure, unit, ours, the peer's). Each row has a scale of its own, from zero."""
    height = 64 + ROW_HEIGHT * len(rows)
    shapes = [
        f'<rect class="page" width="{WIDTH}" height="{height}" rx="8"/>',
        f'<text x="20" y="32" font-weight="600">{title}</text>',
    ]
    for number, (measure, unit, ours, peers) in enumerate(rows):
        top = 56 + ROW_HEIGHT * number
        shapes.append(f'<text x="20" y="{top + 25}">{measure}</text>')
        for offset, kind, name, value in ((0, "ours", "Frontdesk", ours), (22, "peer", "Blume", peers)):
            length = max(2, round(MAX_BAR_WIDTH * value / max(ours, peers)))
            y = top + offset
            shapes.append(f'<rect class="{kind}" x="{LABEL_WIDTH}" y="{y}" width="{length}" height="18" rx="2"/>')
            x = LABEL_WIDTH + length + 8
            shapes.append(f'<text class="note" x="{x}" y="{y + 14}">{name} {value:g}{unit}</text>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img">'
    return "\n".join([opening, f"<title>{title}</title>", f"<style>{STYLE}</style>", *shapes, "</svg>\n"])
