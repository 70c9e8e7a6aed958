"""The loss report: what agents will not get, worst first, and what the owner can do about it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from build_index.diagnostics import Diagnostics, Loss, Severity, most_common_names
from build_index.release import CompiledPage
from frontdesk.problems import UserError
from frontdesk.wording import counted


def loss_lines(diagnostics: Diagnostics) -> list[str]:
    """Return one line for each kind of loss."""
    by_kind: dict[Loss, Counter[str]] = defaultdict(Counter)
    for (loss, name), count in diagnostics.losses.items():
        by_kind[loss][name] = count
    lines = []
    for loss in sorted(by_kind, key=lambda loss: (loss.severity, -by_kind[loss].total(), loss.what)):
        advice = loss.advice or diagnostics.built_site_advice
        lines.append(f"{loss.what}: {most_common_names(by_kind[loss])}. {advice}")
    return lines


def format_losses(heading: str, lines: list[str]) -> str:
    return "\n".join([heading, *(f"  - {line}" for line in lines)])


def check_losses(diagnostics: Diagnostics, pages: Sequence[CompiledPage], *, strict: bool) -> None:
    """Raise a UserError if too much is lost for a release to be made."""
    lost: Counter[str] = Counter()
    for (loss, name), count in diagnostics.losses.items():
        if loss.severity is Severity.PAGES:
            lost[name] += count
    lost_pages = lost.total()
    # A lost page may keep its route, with a mark in place of its content.
    page_count = sum(compiled.page.source not in lost for compiled in pages)
    if any(loss.severity is Severity.FATAL for loss, _ in diagnostics.losses):
        reason = "agents would miss an essential part of these docs"
    elif lost_pages > page_count:
        reason = f"agents would miss most of these docs ({lost_pages:,} of {counted(lost_pages + page_count, 'page')})"
    elif strict and diagnostics.losses:
        reason = "--strict allows no loss"
    else:
        return
    raise UserError(format_losses(f"Nothing was built, because {reason}:", loss_lines(diagnostics)))
