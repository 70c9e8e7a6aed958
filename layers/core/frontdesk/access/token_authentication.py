"""Authentication by a sign-in's token. The token has no rights of its own: it acts as its key or person is now."""

import time
from dataclasses import dataclass

from frontdesk import trace
from frontdesk.access.authentication import identity_of_active_key, invalid_credential
from frontdesk.access.caller import KeyKind
from frontdesk.access.identity import Identity
from frontdesk.access.people import Person, SignInRule, person_and_rule_ids, person_key, removal_key, rule_key
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.access.tokens import ReadItems, SignIn, Token, TokenKind, find_token
from frontdesk.problems import Problem
from frontdesk.tables import Table, get_together

SIGN_IN_AGAIN = "Sign in again from your client."


@dataclass(frozen=True)
class TokenAuthenticator:
    """Each method returns an identity or raises a 401."""

    access: Table
    policy: SignInPolicy
    read_items: ReadItems = get_together

    def authenticate(self, text: str, path: str) -> Identity:
        """`path` is the path of the request that carried the token."""
        token = Token.parse(text)
        found = None
        if token and token.kind is TokenKind.ACCESS:
            found = find_token(self.policy.table, token, self.read_items)
        if found is None or found.stored.expires_at <= time.time():
            detail = "The token is not known here, has expired, or its sign-in has ended."
            raise invalid_credential("TOKEN_INVALID", detail, "Refresh it, or sign in again from your client.")
        trace.note(sign_in=found.sign_in.id)
        if path != found.sign_in.resource:
            detail = f"The token works only on {found.sign_in.resource}."
            raise invalid_credential("TOKEN_FOR_OTHER_RESOURCE", detail, "Sign in to this route, or send an API key.")
        return self.identity_of(found.sign_in)

    def identity_of(self, sign_in: SignIn) -> Identity:
        if sign_in.kind is KeyKind.PERSON:
            return self._identity_of_person(sign_in.organisation, sign_in.key_id)
        return identity_of_active_key(sign_in.key_id, lambda key: self.read_items([(self.access, key)])[0])

    def identity_of_person(self, key_id: str) -> Identity:
        """Return the identity of a person who was authenticated earlier. Their sign-in may have ended since."""
        _, rule_id = person_and_rule_ids(key_id)
        rule = self.access.get(rule_key(rule_id))
        if rule is None:
            raise _access_removed()
        return self._identity_of_person(rule["organisation"], key_id)

    def _identity_of_person(self, organisation: str, key_id: str) -> Identity:
        trace.note(organisation=organisation, key_id=key_id)
        person_id, rule_id = person_and_rule_ids(key_id)
        rule, removal, person = self.read_items(
            [
                (self.access, rule_key(rule_id)),
                (self.access, removal_key(organisation, person_id)),
                (self.policy.table, person_key(organisation, person_id)),
            ]
        )
        if rule is None or rule["issuer"] != self.policy.issuer or person is None or removal is not None:
            raise _access_removed()
        return Person.model_validate(person).to_identity(SignInRule.model_validate(rule))


def _access_removed() -> Problem:
    return invalid_credential(
        "ACCESS_REMOVED", "The owner has removed the access that you signed in with.", SIGN_IN_AGAIN
    )
