"""Languages, and recognising translations by their names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

_NAMES = {
    "ar": "العربية", "bg": "Български", "bn": "বাংলা", "ca": "Català", "cs": "Čeština",
    "da": "Dansk", "de": "Deutsch", "el": "Ελληνικά", "en": "English", "es": "Español",
    "fa": "فارسی", "fi": "Suomi", "fr": "Français", "he": "עברית", "hi": "हिन्दी",
    "hr": "Hrvatski", "hu": "Magyar", "id": "Bahasa Indonesia", "it": "Italiano", "ja": "日本語",
    "ko": "한국어", "nb": "Norsk bokmål", "nl": "Nederlands", "no": "Norsk", "pl": "Polski",
    "pt": "Português", "ro": "Română", "ru": "Русский", "sk": "Slovenčina", "sv": "Svenska",
    "th": "ไทย", "tr": "Türkçe", "uk": "Українська", "vi": "Tiếng Việt", "zh": "中文",
}  # fmt: skip
_ALSO_TOPICS = {"ar", "ca", "cs", "hr", "id", "it", "no", "uk"}


def locale_key(code: str) -> str:
    """Return what the spellings of one locale, such as `pt-BR` and `pt_br`, have in common."""
    return code.lower().replace("_", "-")


def is_language(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2}([-_]([A-Za-z]{2}|[Hh]an[st]))?", name)) and name[:2] in _NAMES


def names_only_topics(names: Iterable[str]) -> bool:
    """Whether each of these language codes is also a common name for a folder of other pages."""
    return _ALSO_TOPICS.issuperset(names)


def language_name(code: str) -> str:
    if not is_language(code):
        return code
    name, variant = _NAMES[code[:2]], code[3:]
    if not variant:
        return name
    return f"{name} ({variant.upper() if len(variant) == 2 else variant.title()})"


def language_folders(root: Path) -> list[str]:
    return sorted(path.name for path in root.glob("??*") if is_language(path.name) and path.is_dir())


def locale_folder(parent: Path, code: str) -> Path | None:
    """Return the folder that is named for a locale, however it spells the code."""
    folders = [path for path in sorted(parent.glob("??*")) if locale_key(path.name) == locale_key(code)]
    folders.sort(key=lambda path: path.name != code)
    return next((path for path in folders if path.is_dir()), None)


def translation_folders(root: Path) -> list[str]:
    """Return the folders that are named for a language and mirror other pages.

    Alone, `it/` and `hr/` are taken for departments.
    """
    names = language_folders(root)

    def mirrors(name: str) -> bool:
        others = [root, *(root / other for other in names if other != name)]
        sample = [path.relative_to(root / name) for path in islice((root / name).rglob("*.md*"), 40)]
        twins = [path for path in sample if any((other / path).exists() for other in others)]
        return bool(twins) and (2 * len(twins) >= len(sample) or name == "en")

    found = [name for name in names if mirrors(name)]
    return [] if names_only_topics(found) else found


def translation_suffixes(files: Sequence[str]) -> list[str]:
    """Return the languages in names such as `page.fr.md`, where most such files have a twin in another language.

    Alone, `setup.cs.md` and `setup.pl.md` are taken for C# and Perl.
    """
    pages: list[tuple[str, str]] = []
    for file in files:
        stem = file.rpartition(".")[0]
        page, _, suffix = stem.rpartition(".")
        pages.append((page, suffix) if is_language(suffix) else (stem, ""))
    versions = Counter(page for page, _ in pages)
    named = Counter(code for _, code in pages if code)
    twinned = Counter(code for page, code in pages if code and versions[page] > 1)
    found = sorted(code for code, count in twinned.items() if 2 * count >= named[code])
    return found if set(found) - _ALSO_TOPICS - {"pl"} else []
