"""The HTML elements that docs use, by how they are laid out."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCK_ELEMENTS = _names(
    "address article aside blockquote caption center col colgroup dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav ol p pre section summary table tbody td "
    "template tfoot th thead tr ul"
)
INLINE_ELEMENTS = _names(
    "a abbr audio b bdi big br button cite code del dfn em embed font i iframe img input ins kbd label link mark meta "
    "nobr noscript option picture q s samp script select small source span strike strong style sub sup svg time track "
    "tt u var video wbr"
)
HTML_ELEMENTS = BLOCK_ELEMENTS | INLINE_ELEMENTS
VOID_ELEMENTS = _names("br col embed hr img input link meta source track wbr")
