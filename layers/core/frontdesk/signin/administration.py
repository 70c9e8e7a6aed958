"""The owner's view of sign-ins, people and rules, and changes to them. No function uses this."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

from frontdesk.access.audit import AdminActor
from frontdesk.access.directory import HolderDirectory
from frontdesk.access.holders import HolderId, partition_of
from frontdesk.access.limits import Limits
from frontdesk.access.people import Person, RuleKind, SignInRule, removal_key, rule_key
from frontdesk.access.tokens import SignIn, sign_in_key
from frontdesk.problems import UserError
from frontdesk.signin.rules import read_rules
from frontdesk.signin.store import LISTING_PREFIX, SignInStore, item_of
from frontdesk.tables import ABSENT, Delete, PrimaryKey, Put, Table


@dataclass(frozen=True)
class SignInAdministration:
    directory: HolderDirectory
    table: Table

    def find_sign_in(self, sign_in_id: str) -> SignIn | None:
        item = self.table.get(sign_in_key(sign_in_id))
        if item is None:
            return None
        return SignIn.model_validate(item)

    def sign_ins(self, organisation: str) -> list[SignIn]:
        """Return an organisation's sign-ins, oldest first. Those whose code is not yet exchanged are among them."""
        listing = self.table.each(partition_of(organisation), LISTING_PREFIX)
        items = self.table.get_many(sign_in_key(item["sk"].removeprefix(LISTING_PREFIX)) for item in listing)
        return sorted(map(SignIn.model_validate, items.values()), key=lambda sign_in: sign_in.created_at)

    def end(self, sign_in: SignIn) -> None:
        actor = AdminActor(self.directory.admin, sign_in.organisation)
        SignInStore(self.table, self.directory.audit).end(sign_in, "ended-by-owner", actor)

    def rules(self) -> list[SignInRule]:
        return read_rules(self.directory.table)

    def add_rule(
        self, app: HolderId, issuer: str, kind: RuleKind, claim: str | None, value: str, limits: Limits
    ) -> SignInRule:
        self.directory.get(app)  # This raises an error if the app does not exist.
        for other in self.rules():
            if (other.issuer, other.kind, other.claim, other.value) == (issuer, kind, claim, value):
                raise UserError(f"Rule {other.id} already sends these people to the {other.holder}. Remove it first.")
        # The id is random, so that adding a rule again does not revive the sign-ins that its removal ended.
        rule = SignInRule(
            id=secrets.token_hex(4),
            issuer=issuer,
            kind=kind,
            claim=claim,
            value=value,
            organisation=app.organisation,
            app=app.name,
            limits=limits,
            created_at=time.time(),
        )
        entry = self.directory.audit_entry(app, "rule.add", rule=rule.id, condition=rule.condition)
        self.directory.table.transact(Put(item_of(rule_key(rule.id), rule), ABSENT), entry)
        return rule

    def remove_rule(self, rule: SignInRule) -> None:
        entry = self.directory.audit_entry(rule.holder, "rule.remove", rule=rule.id, condition=rule.condition)
        self.directory.table.transact(Delete(rule_key(rule.id)), entry)

    def people(self, organisation: str) -> list[Person]:
        items = self.table.each(partition_of(organisation), "person#")
        return sorted(map(Person.model_validate, items), key=lambda person: person.name)

    def removed_ids(self, organisation: str) -> set[str]:
        items = self.directory.table.each(partition_of(organisation), "removed#")
        return {item["sk"].removeprefix("removed#") for item in items}

    def remove_person(self, person: Person) -> None:
        """Refuse the person whatever the rules say. Their sign-ins end too, so that `restore_person` revives none."""
        removal = Put(removal_key(person.organisation, person.id)._asdict())
        self.directory.table.transact(removal, self._person_entry(person, "person.remove"))
        for sign_in in self.sign_ins(person.organisation):
            if sign_in.domain == person.domain:
                self.end(sign_in)

    def restore_person(self, person: Person) -> None:
        removal = Delete(removal_key(person.organisation, person.id))
        self.directory.table.transact(removal, self._person_entry(person, "person.restore"))

    def export(self, organisation: str) -> dict[str, Any]:
        """Return what is stored about an organisation's sign-ins, as JSON. It holds no secret."""
        removed = self.removed_ids(organisation)
        people = self.people(organisation)
        return {
            "rules": [rule.model_dump(mode="json") for rule in self.rules() if rule.organisation == organisation],
            "people": [person.model_dump(mode="json") | {"removed": person.id in removed} for person in people],
            "signIns": [sign_in.model_dump(mode="json") for sign_in in self.sign_ins(organisation)],
        }

    def erase(self, organisation: str) -> None:
        """Delete the organisation's rules, sign-ins and people. It can be repeated."""
        for rule in self.rules():
            if rule.organisation == organisation:
                self.directory.table.delete(rule_key(rule.id))
        for sign_in in self.sign_ins(organisation):
            self._delete_partition(sign_in_key(sign_in.id).pk)
        self._delete_partition(partition_of(organisation))
        for person_id in self.removed_ids(organisation):
            self.directory.table.delete(removal_key(organisation, person_id))

    def _delete_partition(self, pk: str) -> None:
        for item in self.table.each(pk):
            self.table.delete(PrimaryKey(pk, item["sk"]))

    def _person_entry(self, person: Person, action: str) -> tuple[Table, Put]:
        organisation = HolderId.of_organisation(person.organisation)
        return self.directory.audit_entry(organisation, action, person=person.name, personId=person.id)
