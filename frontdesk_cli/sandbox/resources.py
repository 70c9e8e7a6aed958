"""The template's tables, buckets and queues, made on an emulator."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import yaml

from frontdesk_cli import bundled
from frontdesk_cli.sandbox.options import BACKEND_PREFIX

Properties = dict[str, Any]
TABLE_PROPERTIES = ("AttributeDefinitions", "BillingMode", "GlobalSecondaryIndexes", "KeySchema")


class _TemplateLoader(yaml.CSafeLoader):
    """Reads `!GetAtt Queue.Arn` as "Queue.Arn". No other intrinsic function matters here."""


_TemplateLoader.add_multi_constructor("!", lambda loader, tag, node: node.value)


def create_outputs(client: Callable[[str], Any], stack: str, namespace: str, url: str) -> dict[str, str]:
    """Make the resources, and return what the stack's outputs would say."""
    outputs = {
        "Url": url,
        "Namespace": namespace,
        "DocsAccess": "public",
        "SignIn": "key",
        "BackendPrefix": BACKEND_PREFIX,
    }
    dynamodb = client("dynamodb")
    s3 = client("s3")
    for logical_id, properties in _resources("AWS::DynamoDB::Table").items():
        outputs[logical_id] = f"{stack}-{logical_id}"
        definition = {key: value for key, value in properties.items() if key in TABLE_PROPERTIES}
        dynamodb.create_table(TableName=outputs[logical_id], **definition)
    for logical_id in _resources("AWS::S3::Bucket"):
        outputs[logical_id] = f"{stack}-{logical_id}".lower()
        s3.create_bucket(Bucket=outputs[logical_id])
    return outputs | _create_queues(client("sqs"), stack)


def _create_queues(sqs: Any, stack: str) -> dict[str, str]:
    queues = _resources("AWS::SQS::Queue")
    urls = {logical_id: sqs.create_queue(QueueName=f"{stack}-{logical_id}")["QueueUrl"] for logical_id in queues}
    for logical_id, properties in queues.items():
        redrive = properties.get("RedrivePolicy")
        if redrive:
            target = urls[redrive["deadLetterTargetArn"].removesuffix(".Arn")]
            arn = sqs.get_queue_attributes(QueueUrl=target, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
            attributes = {
                "RedrivePolicy": json.dumps(redrive | {"deadLetterTargetArn": arn}),
                "VisibilityTimeout": str(properties["VisibilityTimeout"]),
            }
            sqs.set_queue_attributes(QueueUrl=urls[logical_id], Attributes=attributes)
    return urls


@cache
def _resources(kind: str) -> dict[str, Properties]:
    template = yaml.load(bundled.TEMPLATE.read_bytes(), _TemplateLoader)
    return {name: found["Properties"] for name, found in template["Resources"].items() if found["Type"] == kind}
