"""How closely a release agrees with the site that the real generator built from the same source.

urls           our pages whose URL is a page of the built site
pages          the built site's content pages that we have
anchors        our anchors that are ids on the built page
headings       the built pages' headings whose id is one of our anchors
fenced_code    the source's fenced blocks that the site shows, and that are identical in our page
included_code  the site's other code blocks, from includes, variables and components, that are the same in our page
prose          the words of the built pages, outside code blocks, that our pages keep
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pyromark
from selectolax.lexbor import LexborHTMLParser

from benchmarks.built_site import GENERATED, code_and_prose, page_at, read_built_site, words_of
from benchmarks.code_blocks import fenced_blocks, pair_samples
from frontdesk.docs.release import PageFiles

MEASURES = ("urls", "pages", "anchors", "headings", "fenced_code", "included_code", "prose")
GFM = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_FOOTNOTES
MIN_SIMILARITY = 0.5


class Tally:
    def __init__(self):
        self.matched = Counter()
        self.total = Counter()
        self.mismatches = []

    def add(self, measure, matched, mismatch, total=1):
        self.matched[measure] += matched
        self.total[measure] += total
        if matched < total:
            self.mismatches.append(f"{measure}: {mismatch}")

    def figures(self):
        return {measure: self._figure(self.matched[measure], self.total[measure]) for measure in MEASURES}

    @staticmethod
    def _figure(matched, total):
        return {"matched": matched, "of": total, "share": round(matched / total, 4) if total else None}


def compare_site(source, release, built):
    tally = Tally()
    covered = {}
    for number, page in enumerate(release.pages):
        html = pyromark.html(release.text(number).decode(), options=GFM)
        code, words = code_and_prose(LexborHTMLParser(f"<body>{html}").body)
        words += words_of(page.description)

        url = page.site_path or page.route
        at_url = page_at(built, url)
        # A page with a wrong URL is still compared, so that one fault does not hide the others.
        real = at_url or most_similar(built, words)
        tally.add("urls", at_url is not None, f"{page.source}: ours is {url}, built is {real and real.file}")
        if real is None:
            continue
        fallbacks = [page_at(built, route) for route in page.fallback_routes.values()]
        covered.update({found.file: found for found in (real, *fallbacks) if found})

        compare_anchors(tally, page.source, release.outline(number), real)
        fenced = fenced_blocks((source / page.source).read_text(encoding="utf-8-sig"))
        compare_code(tally, page.source, code, pair_samples(fenced, real.code))
        lost = real.words - words
        listed = " ".join(word for word, _ in lost.most_common(20))
        total = real.words.total()
        tally.add("prose", total - lost.total(), f"{page.source}: {lost.total()} of {total} lost: {listed}", total)

    compare_pages(tally, built, covered)
    return tally


def most_similar(built, words):
    def similarity(page):
        return (page.words & words).total() / max(1, (page.words | words).total())

    best = max((page for page in built.values() if not GENERATED.search(page.file)), key=similarity)
    return best if similarity(best) >= MIN_SIMILARITY else None


def compare_pages(tally, built, covered):
    for file, page in built.items():
        if file in covered:
            tally.add("pages", True, file)
        elif page.words and not GENERATED.search(file):
            # mdBook repeats its first chapter as the home page.
            is_copy = any(page.words == other.words for other in covered.values())
            tally.add("pages", is_copy, f"{file} is not among ours")


def compare_anchors(tally, name, outline, real):
    anchors = {section.anchor for section in outline}
    for section in outline:
        if section.anchor:
            tally.add("anchors", section.anchor in real.ids, f"{name}: #{section.anchor} for {section.heading!r}")
    for anchor, heading in real.headings.items():
        tally.add("headings", anchor in anchors, f"{name}: #{anchor} for {heading!r}")


def compare_code(tally, name, code, samples):
    unmatched = list(code)
    for sample in samples:
        ours = next(filter(sample.matches, unmatched), None)
        if ours is not None:
            unmatched.remove(ours)
        measure = "included_code" if sample.written is None else "fenced_code"
        tally.add(measure, ours is not None, f"{name}: {sample.written or sample.shown!r}")


def measure_site(command, source, built_folder):
    built = read_built_site(built_folder)
    if not built:
        sys.exit(f"'{built_folder}' holds no HTML pages.")
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch, "release")
        build = subprocess.run([command, "build", source, "--out", release], capture_output=True, text=True)
        if build.returncode:
            sys.exit(f"Building '{source}' failed:\n{build.stderr}")
        return compare_site(source, PageFiles(release), built)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--site", nargs=2, type=Path, action="append", required=True, metavar=("SOURCE", "BUILT"))
    parser.add_argument(
        "--command",
        default=Path(sys.executable).with_name("frontdesk"),
        help="the frontdesk command that builds the releases, such as another checkout's .venv/bin/frontdesk",
    )
    parser.add_argument("--mismatches", action="store_true", help="list each mismatch on standard error")
    given = parser.parse_args()
    for source, built_folder in given.site:
        tally = measure_site(given.command, source, built_folder)
        if given.mismatches:
            for mismatch in sorted(tally.mismatches):
                print(mismatch, file=sys.stderr)
        print(json.dumps({"site": str(source)} | tally.figures()), flush=True)
