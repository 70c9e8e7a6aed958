"""The SQS messages that tell the worker to look at a task.

A message holds no state. The table does, so a lost message can be sent again and a repeated one does no harm.
"""

import logging
import math
import time
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.reports import MAX_WAIT_SECONDS
from frontdesk.capabilities.tasks.task import Task
from frontdesk.models import Model

MESSAGE_VERSION = 1

logger = logging.getLogger(__name__)


class TaskMessage(Model):
    version: int = MESSAGE_VERSION
    task_id: str
    step: int


@dataclass(frozen=True)
class TaskQueue:
    clients: AwsClients
    url: str

    def send(self, task: Task) -> None:
        """Send the message for the task's current step, delayed until its `wake_at`."""
        delay = max(0, math.ceil(task.wake_at - time.time()))
        body = TaskMessage(task_id=task.id, step=task.step).to_json()
        try:
            self.clients.queue.send_message(
                QueueUrl=self.url, MessageBody=body, DelaySeconds=min(delay, MAX_WAIT_SECONDS)
            )
        except (BotoCoreError, ClientError) as error:
            logger.warning("The message for %s could not be sent. The sweep will resend it: %s", task.id, error)


def parse_message(body: str) -> TaskMessage:
    message = TaskMessage.model_validate_json(body)
    if message.version > MESSAGE_VERSION:
        raise ValueError(f"A newer Frontdesk sent this message, in format {message.version}.")
    return message
