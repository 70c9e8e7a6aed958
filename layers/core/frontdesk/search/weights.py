"""Every number that changes a page's score. `python -m benchmarks.ranking` shows what a change to one does.

They are the same for every site. A boost that is "in units" is multiplied by `Query.unit`, so that it keeps its
effect whatever the size of the query's BM25 scores.
"""

from frontdesk.search.analysis import Role

# The weight of a query's term, by its role. The terms of one identifier or CJK word share about one word's weight.
TERM_BY_ROLE: dict[Role, float] = {
    "word": 1,
    "part": 0.6,
    "identifier": 0.4,
    "member": 0.3,
    "pair": 0.45,
    "character": 0.25,
}
LONE_IDENTIFIER_TERM = 2.5  # an identifier that is the whole query
JOINED_TERM = 0.1  # "healthcheck" in the query "health check"
CORRECTED_TERM = 0.7  # a factor for a term that replaces a misspelling
REPEATED_TERM = 0.4  # the share of its weight that a term gains each time it is repeated, up to double
STOP_WORD_TERM = 0.1
MINOR_TERM = 0.4  # A title can match the whole query without the terms of this weight or less.

# The weight of each field's BM25 score.
PAGE_BODY = 0.65
PAGE_TITLE = 2.2  # for one or two words; it falls as the query grows
PAGE_SUMMARY = 0.45
PASSAGE_BODY = 1.8
PASSAGE_HEADING = 1.4
KEYWORD_BODY_BOOST = 4  # added to both body weights, as a factor, for one or two bare keywords
PAGE_HAS_EXACT_HEADING = 0.25  # a share of the body's weight
PASSAGE_HAS_EXACT_HEADING = 0.6  # a share of the body's weight

# A page's body is scored as if each term's rarity were higher by this much, so that common terms count for more.
ADDED_RARITY = 3.0
MIN_RARITY = 0.3

# Boosts, in units.
EXACT_TITLE_BOOST = 15.0  # The title equals the query.
TITLE_MATCH_BOOST = 10.0  # The title holds every term of the query. This is the most that it can gain.
QUOTATION_BOOST = 2.5  # for each word of a query that a passage holds word for word
PHRASE_BOOST = 0.8  # for the query's phrases in the passage that a hit shows
POPULARITY_BOOST = 0.4  # times the logarithm of the number of pages that link to the page

# How a page's passages add to its score.
SECOND_PASSAGE_SHARE = 0.45  # The best passage has the rest.
UNFETCHED_PASSAGE_SHARE = 0.8  # A passage that was not fetched scores this share of the last one that was.

# Search by meaning.
SIMILARITY_BOOST = 3.0  # in units, for each standard deviation of similarity among the candidates
MIN_SIMILARITY_DEVIATION = 0.02
CLOSEST_PASSAGE_SHARE = 0.8  # of a page's similarity; the page as a whole gives the rest
LENGTH_PENALTY = 0.01  # times the logarithm of a page's passage count, since one of many is close by chance
MIN_SIMILARITY = 0.2  # Below this cosine, a page that the words did not find is not added.
