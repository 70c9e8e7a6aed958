"""Spares a DynamoDB client the work that botocore repeats at each call. Signing and retries stay as they are.

botocore has no settings for this. If a later version renames what is replaced here, calls only get slower again.
"""

from typing import Any

from botocore.parsers import JSONParser, ResponseParserFactory
from botocore.serialize import JSONSerializer


def skip_repeated_work(client: Any) -> None:
    # The endpoint rules choose by a table's ARN. Tables are called by name here, so the region's endpoint serves all.
    client._ruleset_resolver = None
    # botocore walks each request and reply to convert binary values and timestamps, and the tables hold neither.
    # This also drops botocore's validation, which DynamoDB repeats.
    client._serializer = _UnconvertedSerializer()
    client._endpoint._response_parser_factory = _UnconvertedParserFactory()


class _UnconvertedSerializer(JSONSerializer):
    def _serialize(self, serialized: dict[str, Any], value: dict[str, Any], shape: Any, key: Any = None) -> None:
        serialized.update(value)


class _UnconvertedParser(JSONParser):
    def _parse_shape(self, shape: Any, node: Any) -> Any:
        return node


class _UnconvertedParserFactory(ResponseParserFactory):
    def create_parser(self, protocol_name: str) -> JSONParser:
        return _UnconvertedParser()
