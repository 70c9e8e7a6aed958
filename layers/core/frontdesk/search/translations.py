"""Which pages are translations of each other, and which of them a reader of each locale gets."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from frontdesk.content import Page


def preferred_label(locale: str) -> str:
    """Return the label of the one translation of each page that a reader of this locale should get."""
    return f"preferred={locale}"


def site_locales(pages: Sequence[Page]) -> list[str]:
    """Return the pages' locales, with the default first: the one that others fall back to, or that no route names."""
    counts = Counter(page.locale for page in pages)
    if len(counts) < 2:
        return list(counts)
    originals = {page.locale for page in pages if page.fallback_routes}
    routes = {page.locale: page.route for page in pages}

    def order(locale: str) -> tuple[bool, bool, bool, int]:
        is_named = without_locale(routes[locale], locale) != routes[locale]
        return locale not in originals, is_named, not locale.startswith("en"), -counts[locale]

    return sorted(counts, key=order)


def preferred_labels(pages: Sequence[Page], numbers: list[int]) -> defaultdict[int, list[str]]:
    """Return the labels of these pages, by number. A page that lacks a locale is shown in the first that it has."""
    labels: defaultdict[int, list[str]] = defaultdict(list)
    locales = site_locales([pages[number] for number in numbers])
    if len(locales) < 2:
        return labels
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number in numbers:
        page = pages[number]
        groups[page.version, without_locale(page.route, page.locale)].append(number)
    for group in groups.values():
        available = {pages[number].locale for number in group}
        fallback = min(available, key=locales.index)
        for number in group:
            own = pages[number].locale
            labels[number].append(preferred_label(own))
            if own == fallback:
                labels[number] += [preferred_label(locale) for locale in locales if locale not in available]
    return labels


def without_locale(route: str, locale: str) -> str:
    """Return the route without its segment that names the locale, if it has one."""
    code = locale.lower().replace("_", "-")
    segments = route.split("/")
    for index, segment in enumerate(segments):
        if segment.lower().replace("_", "-") in (code, code.partition("-")[0]):
            return "/".join(segments[:index] + segments[index + 1 :]) or "/"
    return route
