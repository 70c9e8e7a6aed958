"""What agents may not get of an API description."""

from build_index.diagnostics import Diagnostics, Loss, Severity, SourceError

MAX_WARNINGS = 20

BROKEN_OPERATION = Loss(Severity.PAGES, "API operations cannot be read", "Correct what the warnings name.")
BROKEN_REFERENCE = Loss(Severity.PARTS, "API operations lack a schema", "Correct the $refs that the warnings name.")
MISSING_OPERATION = Loss(
    Severity.NAVIGATION,
    "Pages or navigation entries name an operation that no API description has",
    "Correct the method and path, or remove them.",
)
MISSING_DESCRIPTION = Loss(
    Severity.NAVIGATION,
    "API descriptions that the site names are missing, or are URLs",
    "Save each in the docs folder, and name that file in the site's settings or in content.openapi.",
)
FORBIDDEN_DESCRIPTION = Loss(
    Severity.NAVIGATION,
    "API descriptions that the site names are dotfiles, or lie outside the repository",
    "Add their folder to include_roots in frontdesk.toml.",
)
OVERLAID_DESCRIPTION = Loss(
    Severity.NAVIGATION,
    "API descriptions were left out, since an overlay changes them and may hide operations",
    "Apply the overlay, and name the result in the site's settings or in content.openapi.",
)


def report(loss: Loss, label: str, error: SourceError, diagnostics: Diagnostics) -> None:
    """The loss report only names an operation, so a warning gives the place and the cause."""
    diagnostics.lose_once(loss, label)
    if len(diagnostics.warnings) < MAX_WARNINGS and str(error) not in diagnostics.warnings:
        diagnostics.warnings.append(str(error))
