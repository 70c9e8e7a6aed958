"""Every number that changes a page's score. `python -m benchmarks.ranking` shows what a change to one does.

They are the same for every site. A boost that is "in units" is multiplied by `Query.unit`, so that it keeps its
effect whatever the size of the query's BM25 scores.
"""

from frontdesk.search.analysis import Role
from frontdesk.search.names import NameKind

# The weight of a query's term, by its role. The terms of one identifier or CJK word share about one word's weight.
TERM_BY_ROLE: dict[Role, float] = {
    "word": 1,
    "keyword": 2,  # and an operator. Either is what a query is about, more than the words around it.
    "part": 0.6,
    "identifier": 0.4,
    "member": 0.3,
    "pair": 0.35,
    "character": 0.22,
}
LONE_IDENTIFIER_TERM = 2.5  # an identifier that is the whole query
JOINED_TERM = 0.1  # "healthcheck" in the query "health check"
CORRECTED_TERM = 0.7  # a factor for a term that replaces a misspelling
REPEATED_TERM = 0.4  # the share of its weight that a term gains each time it is repeated, up to double
POSSIBLE_KEYWORD_TERM = 0.4  # "with" in the query "with statement"
VARIANT_TERM = 0.4  # a factor for another spelling of a word, or a compound of it

# The weight of each field's BM25 score.
PAGE_BODY = 0.65
PAGE_TITLE = 2.2  # for one or two words; it falls as the query grows
PAGE_SUMMARY = 0.45
PASSAGE_BODY = 1.8
PASSAGE_HEADING = 1.4
KEYWORD_BODY_BOOST = 4  # added to both body weights, as a factor, for one or two bare keywords

# A page's body is scored as if each term's rarity were higher by this much, so that common terms count for more.
ADDED_RARITY = 3.0
MIN_RARITY = 0.3

# Boosts, in units.
TITLE_BOOST = 10.0  # when a short query and one of the page's names are the same words
TITLE_SHARE_EXPONENT = 1.5  # of the share of that name's words that are in the query
FOLDER_BOOST = 1.3  # for each word of the query in the route's folders
QUOTATION_BOOST = 2.5  # for each word of a query that a passage holds word for word
PHRASE_BOOST = 1.5  # for the query's phrases in the passage that a hit shows
POPULARITY_BOOST = 0.4  # times the logarithm of the number of pages that link to the page

# Boosts, in units, for defining what the whole query names. For a name from code, they outweigh all else.
NAME_BOOSTS: dict[NameKind, float] = {"symbol": 30, "title": 20, "heading": 8, "member": 3, "item": 10}
LONE_SYMBOL_BOOSTS: dict[NameKind, float] = {"symbol": 400, "title": 220, "heading": 200, "member": 80, "item": 40}
SYMBOL_AMONG_WORDS_FACTOR = 0.4  # of NAME_BOOSTS, for a symbol in a longer query

# How a page's passages add to its score.
SECOND_PASSAGE_SHARE = 0.45  # The best passage has the rest.
UNFETCHED_PASSAGE_SHARE = 0.8  # A passage that was not fetched scores this share of the last one that was.

# Search by meaning.
SIMILARITY_BOOST = 2.0  # in units, for each standard deviation of similarity among the candidates
MIN_SIMILARITY_DEVIATION = 0.02
CLOSEST_PASSAGE_SHARE = 0.8  # of a page's similarity; the page as a whole gives the rest
LENGTH_PENALTY = 0.01  # times the logarithm of a page's passage count, since one of many is close by chance
MIN_SIMILARITY = 0.2  # Below this cosine, a page that the words did not find is not added.
