"""The losses that can only be seen once a site is compiled."""

from collections.abc import Sequence

from build_index.diagnostics import Diagnostics
from build_index.losses.advice import built_site_advice
from build_index.losses.layouts import report_shown_fields
from build_index.losses.pages import report_page_losses
from build_index.losses.unread import report_unread_files
from build_index.release import CompiledPage
from build_index.site.model import Site

_PARTLY_READ = frozenset({"Eleventy", "Jekyll", "Sphinx", "Zola"})


def find_losses(site: Site, pages: Sequence[CompiledPage], diagnostics: Diagnostics) -> None:
    diagnostics.built_site_advice = built_site_advice(site.settings.generator, site.settings.root)
    report_unread_files(site, diagnostics)
    report_page_losses(site.sources, pages, diagnostics)
    report_shown_fields(site, pages, diagnostics)
    generator = site.settings.generator
    is_advised = any(loss.advice in {"", diagnostics.built_site_advice} for loss, _ in diagnostics.losses)
    if generator in _PARTLY_READ and not is_advised:
        diagnostics.warnings.append(
            f"Frontdesk reads the Markdown of this {generator} site, but not what its plugins and templates add. "
            + diagnostics.built_site_advice
        )
