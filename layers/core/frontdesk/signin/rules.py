"""Deciding from a provider's verified claims who a person is, and which rule lets them in."""

import time
from typing import Any

from frontdesk.access.keys import ID_LENGTH, digest_of
from frontdesk.access.people import RULES_PARTITION, Person, RuleKind, SignInRule, removal_key
from frontdesk.problems import shorten
from frontdesk.signin.errors import OAuthError
from frontdesk.tables import Table

Claims = dict[str, Any]

MAX_EMAIL_LENGTH = 254
MAX_NAME_LENGTH = 80


def admit_person(access: Table, claims: Claims) -> tuple[Person, SignInRule]:
    """Return the person and the first rule that matches them, or raise a 403."""
    person_id = digest_of(f"{claims['iss']}\n{claims['sub']}")[:ID_LENGTH]
    name = _name_of(claims, person_id)
    rule = next((rule for rule in read_rules(access) if _matches(rule, claims)), None)
    if rule is None:
        detail = f"The owner has no rule that lets {name} in."
        if "email" in claims and _verified_email(claims) is None:
            detail += " The provider does not say that your e-mail address is verified."
        raise OAuthError("access_denied", detail, 403)
    if access.get(removal_key(rule.organisation, person_id)):
        raise OAuthError("access_denied", f"The owner has removed {name}.", 403)
    return Person(id=person_id, organisation=rule.organisation, name=name, signed_in_at=int(time.time())), rule


def read_rules(access: Table) -> list[SignInRule]:
    """Return the rules in the order in which they are tried: the narrowest kind first, and then the oldest."""
    rules = map(SignInRule.model_validate, access.each(RULES_PARTITION))
    return sorted(rules, key=lambda rule: (list(RuleKind).index(rule.kind), rule.created_at))


def lower_ascii(text: str) -> str:
    """Change only A to Z. `str.lower` turns the Kelvin sign into k, which would let one address pass for another."""
    return text.encode(errors="replace").lower().decode()


def _matches(rule: SignInRule, claims: Claims) -> bool:
    if rule.issuer != claims["iss"]:
        return False
    email = _verified_email(claims)
    match rule.kind:
        case RuleKind.EMAIL:
            return email == rule.value
        case RuleKind.EMAIL_DOMAIN:
            return email is not None and email.partition("@")[2] == rule.value
        case RuleKind.CLAIM:
            found = claims.get(rule.claim or "")
            return found == rule.value or (isinstance(found, list) and rule.value in found)


def _verified_email(claims: Claims) -> str | None:
    email = claims.get("email")
    verified = claims.get("email_verified")
    # Amazon Cognito sends this claim as text.
    if not isinstance(email, str) or not (verified is True or verified == "true"):
        return None
    if email.count("@") != 1 or not email.isprintable() or len(email) > MAX_EMAIL_LENGTH:
        return None
    return lower_ascii(email)


def _name_of(claims: Claims, person_id: str) -> str:
    """People can often choose any other name, so it is followed by their id, and cannot pass for someone else's."""
    email = _verified_email(claims)
    if email:
        return email
    chosen = str(claims.get("preferred_username") or claims.get("name") or claims["sub"])
    printable = "".join(filter(str.isprintable, chosen))
    return f"{shorten(printable, MAX_NAME_LENGTH)} ({person_id})"
