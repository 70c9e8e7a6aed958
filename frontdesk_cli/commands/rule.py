"""`frontdesk rule`: say which people may sign in at the owner's provider, and whose grants they get."""

import re
import sys
import time
from argparse import ArgumentParser, Namespace

from frontdesk.access.authorisation import effective_grants
from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.access.people import RuleKind, SignInRule
from frontdesk.problems import UserError
from frontdesk.signin.rules import lower_ascii
from frontdesk.wording import listed
from frontdesk_cli.access import values
from frontdesk_cli.access.holders import add_action, add_organisation, chosen_organisation, organisations_to_list
from frontdesk_cli.access.sign_ins import sign_ins_of
from frontdesk_cli.admin import open_admin
from frontdesk_cli.output import add_json_flag, print_json, print_rows

DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)+")
EMAIL = re.compile(rf"[^@\s]+@{DOMAIN.pattern}")
MAX_VALUE_LENGTH = 500
# At many providers, people can set these claims themselves.
UNVERIFIED_CLAIMS = frozenset(
    {"email", "phone_number", "name", "given_name", "family_name", "nickname", "preferred_username"}
)


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    add = add_action(actions, "add", "Let people sign in, with the grants of an app", _add)
    who = add.add_mutually_exclusive_group(required=True)
    who.add_argument("--email", metavar="ADDRESS", help="the person with this verified address")
    who.add_argument("--email-domain", metavar="DOMAIN", help="everyone with a verified address at exactly this domain")
    who.add_argument("--group", metavar="NAME", help="everyone whose `groups` claim has this")
    who.add_argument("--claim", metavar="NAME=VALUE", help="everyone whose claim is this, or is a list that has it")
    add_organisation(add)
    add.add_argument("--app", required=True, metavar="NAME", help="the team app whose grants they get")
    add.add_argument("--rate", type=values.parse_rate, default={}, metavar="N/PERIOD", help="for each person")
    add.add_argument("--quota", type=values.parse_quota, default={}, metavar="N/PERIOD", help="for each person")
    add_json_flag(add)

    listing = add_action(actions, "list", "List the rules, in the order in which they are tried", _list)
    add_organisation(listing, "all")
    add_json_flag(listing)

    remove = add_action(actions, "remove", "Refuse everyone whom a rule let in, from the next call on", _remove)
    remove.add_argument("id", metavar="ID")


def _add(arguments: Namespace) -> None:
    kind, claim, value = _condition(arguments)
    if not value or len(value) > MAX_VALUE_LENGTH or not value.isprintable():
        raise UserError(f"A rule's value is one line of 1 to {MAX_VALUE_LENGTH} characters.")
    admin = open_admin(arguments)
    app = HolderId(chosen_organisation(admin.directory, arguments.org), HolderKind.APP, arguments.app)
    administration = sign_ins_of(admin)
    issuer = admin.services.settings.oidc_issuer
    if not issuer:
        raise UserError(
            "A rule holds at one provider, and there is none yet. Deploy with SignIn=oidc and OidcIssuer first, "
            "or start the sandbox with --oidc-issuer."
        )
    rule = administration.add_rule(app, issuer, kind, claim, value, arguments.rate | arguments.quota)
    if arguments.json:
        print_json(_row(rule))
        return
    holders = admin.directory.layers(app)
    print(f"Rule {rule.id}: people with {rule.condition} get the grants of the {app}.")
    print(f"Grants: {listed(sorted(effective_grants(holders, None, time.time())))}")
    if admin.services.settings.sign_in != "oidc":
        print("It has no effect until the stack is deployed with SignIn=oidc.")


def _condition(arguments: Namespace) -> tuple[RuleKind, str | None, str]:
    if arguments.email is not None:
        email = lower_ascii(arguments.email.strip())
        if not EMAIL.fullmatch(email):
            raise UserError("--email takes one address, such as ada@acme.example.")
        return RuleKind.EMAIL, None, email
    if arguments.email_domain is not None:
        domain = lower_ascii(arguments.email_domain.strip().removeprefix("@"))
        if not DOMAIN.fullmatch(domain):
            raise UserError("--email-domain takes one domain, such as acme.example. A subdomain needs its own rule.")
        return RuleKind.EMAIL_DOMAIN, None, domain
    if arguments.group is not None:
        return RuleKind.CLAIM, "groups", arguments.group.strip()

    claim, separator, value = map(str.strip, arguments.claim.partition("="))
    if not claim or not separator or not claim.isprintable():
        raise UserError("--claim takes NAME=VALUE, such as roles=support.")
    if claim in UNVERIFIED_CLAIMS:
        raise UserError(f"People may be able to choose their own {claim}. Use --email, --group or --claim sub=ID.")
    return RuleKind.CLAIM, claim, value


def _list(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    names = {organisation.name for organisation in organisations_to_list(admin.directory, arguments.org)}
    rules = [rule for rule in sign_ins_of(admin).rules() if rule.organisation in names]
    print_rows(map(_row, rules), arguments.json, empty="None yet, so nobody can sign in at the provider.")
    outdated = [rule.id for rule in rules if rule.issuer != admin.services.settings.oidc_issuer]
    if outdated:
        advice = "Add those that should hold at the present one again"
        print(f"These are for an earlier provider, and let nobody in: {listed(outdated)}. {advice}.", file=sys.stderr)


def _remove(arguments: Namespace) -> None:
    administration = sign_ins_of(open_admin(arguments))
    for rule in administration.rules():
        if rule.id == arguments.id.strip().lower():
            administration.remove_rule(rule)
            print(f"Removed the rule for {rule.condition}. Those whom another rule matches can sign in again.")
            return
    raise UserError("There is no such rule. Give an id from `frontdesk rule list`.")


def _row(rule: SignInRule) -> dict[str, object]:
    return {
        "id": rule.id,
        "condition": rule.condition,
        "issuer": rule.issuer,
        "organisation": rule.organisation,
        "app": rule.app,
        "limits": values.format_limits(rule.limits) or None,
        "createdAt": values.format_time(int(rule.created_at)),
    }
