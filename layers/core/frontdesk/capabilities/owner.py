"""The identity of the caller who started a job."""

from typing import Self

from frontdesk.access.caller import Caller, KeyKind
from frontdesk.models import Model


class TaskOwner(Model):
    """A caller without its grants, which can change. It is stored with a task and sent to the backend."""

    organisation: str
    key_id: str
    kind: KeyKind
    subject: str
    domain: str

    @classmethod
    def of(cls, caller: Caller) -> Self:
        return cls.model_validate(caller, from_attributes=True)
