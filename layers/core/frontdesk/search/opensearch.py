"""The engine for very large docs. It uses only calls that both domains and Serverless collections allow."""

import hashlib
import logging
import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from botocore.session import Session
from opensearchpy import OpenSearch, OpenSearchException, TransportError, Urllib3AWSV4SignerAuth
from urllib3 import Timeout

from frontdesk import aws, trace
from frontdesk.content import Scope
from frontdesk.problems import Problem, UserError
from frontdesk.search.engine import FIELDS, Clause, DocumentKind, SearchDocument

# A search makes up to five calls, and all must end inside API Gateway's 30 s.
SEARCH_TIMEOUT = Timeout(connect=1, read=5)
BUSY_STATUSES = (429, 502, 503, 504)

# Both kinds share an index. Their fields have different names, and Lucene keeps its statistics by field.
MAPPINGS = {
    "dynamic": "strict",
    "_source": {"includes": ["text"]},
    "properties": {
        "number": {"type": "integer", "index": False},
        "labels": {"type": "keyword", "doc_values": False},
        "text": {"type": "text", "index": False},
        "yardstick": {"type": "text"},
    }
    | {
        f"{kind}_{field}": {
            "type": "text",
            "analyzer": "whitespace",
            "index_options": "freqs",
        }
        for kind, fields in FIELDS.items()
        for field in fields
    },
}
# OpenSearch 3 dropped the factor k1 + 1 from its scores. One document of known score calibrates any version's.
CALIBRATION_DOCUMENT = ("yardstick", {"yardstick": "one"})
CALIBRATION_SCORE = math.log(1 + 0.5 / 1.5)

logger = logging.getLogger(__name__)


def is_serverless(url: str) -> bool:
    return ".aoss." in url


def connect(url: str, session: Session | None = None, timeout: Timeout = SEARCH_TIMEOUT) -> OpenSearch:
    session = session or aws.new_session()
    region_in_url = re.search(r"\.([a-z]{2}(?:-[a-z]+)+-\d+)\.", url)
    region = region_in_url[1] if region_in_url else session.get_config_variable("region")
    credentials = session.get_credentials()
    if credentials is None:
        raise UserError("There are no AWS credentials to sign calls to OpenSearch with.")
    service = "aoss" if is_serverless(url) else "es"
    signer = Urllib3AWSV4SignerAuth(credentials, region, service)
    # One retry, since a connection often closes while a function is frozen.
    return OpenSearch(url, http_auth=signer, timeout=timeout, max_retries=1, retry_on_status=BUSY_STATUSES)


def stored_form(document: SearchDocument) -> tuple[str, dict[str, Any]]:
    """Return the document's id and source in OpenSearch."""
    fields = {f"{document.kind}_{field}": terms for field, terms in document.fields.items()}
    common = {"number": document.id, "labels": [*map(_keyword, document.labels)], "text": document.text.decode()}
    return f"{document.kind}-{document.id}", fields | common


def describe(error: Exception) -> str:
    """Describe a failure without the cluster's own message, which may quote a query."""
    if not isinstance(error, TransportError):
        return type(error).__name__
    if isinstance(error.status_code, int):
        return f"it answered {error.status_code}"
    return "it did not answer"


class OpenSearchEngine:
    def __init__(self, url: str, index: str) -> None:
        self._client = connect(url)
        self._index = index
        # A collection chooses its own number of shards, and each would score by its own statistics.
        self._options = {"search_type": "dfs_query_then_fetch"} if is_serverless(url) else {}

    def top(self, kind: DocumentKind, clauses: Sequence[Clause], scope: Scope, limit: int) -> list[tuple[int, float]]:
        if not clauses:
            return []
        query = {
            "should": [_term_query(kind, clause) for clause in clauses],
            "minimum_should_match": 1,
            "filter": [{"terms": {"labels": [*map(_keyword, labels)]}} for labels in scope],
        }
        found = self._search(query={"bool": query}, size=limit, sort=["_score", "number"], stored_fields="_none_")
        return [(hit["sort"][1], hit["sort"][0] * self._score_factor) for hit in found["hits"]["hits"]]

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        if not terms:
            return []
        counts = {"filters": {"filters": [{"term": {"pages_body": term}} for term in terms]}}
        found = self._search(query={"terms": {"pages_body": list(terms)}}, size=0, aggs={"counts": counts})
        return [bucket["doc_count"] for bucket in found["aggregations"]["counts"]["buckets"]]

    def texts(self, passages: Sequence[int]) -> list[bytes]:
        ids = [f"passages-{passage}" for passage in passages]
        hits = self._required_hits(len(set(ids)), {"ids": {"values": ids}})
        texts = {hit["_id"]: hit["_source"]["text"].encode() for hit in hits}
        return [texts[name] for name in ids]

    @cached_property
    def _score_factor(self) -> float:
        [hit] = self._required_hits(1, {"term": CALIBRATION_DOCUMENT[1]})
        return CALIBRATION_SCORE / float(hit["_score"])

    def _required_hits(self, count: int, query: dict[str, Any]) -> Any:
        """Return the hits of a query that must find `count` documents in a complete index."""
        hits = self._search(query=query, size=count)["hits"]["hits"]
        if len(hits) < count:
            raise _unavailable("its index lacks some documents")
        return hits

    def _search(self, **body: Any) -> Any:
        try:
            found = self._client.search(index=self._index, body=body | {"track_total_hits": False}, **self._options)
        except OpenSearchException as error:
            raise _unavailable(describe(error)) from None
        if found["timed_out"] or found["_shards"]["failed"]:  # A partial result may lack the best hits.
            raise _unavailable("it searched only part of the index")
        return found


def _term_query(kind: DocumentKind, clause: Clause) -> dict[str, Any]:
    field, term, weight = clause
    return {"term": {f"{kind}_{field}": {"value": term, "boost": weight}}}


def _keyword(label: str) -> str:
    """Lucene refuses a term over 32 KB, and a facet's value has no limit."""
    if len(label) < 500:
        return label
    return hashlib.sha256(label.encode()).hexdigest()


def _unavailable(reason: str) -> Problem:
    logger.error("OpenSearch failed: %s", reason)
    trace.note(fault=True)
    return Problem(
        503,
        "SEARCH_UNAVAILABLE",
        f"The search cluster is unavailable: {reason}.",
        "Try again in a few seconds. Pages, lists and navigation can still be read.",
        headers={"Retry-After": "5"},
    )
