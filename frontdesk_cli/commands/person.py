"""`frontdesk person`: list, remove and restore the people who have signed in at the owner's provider."""

from argparse import ArgumentParser, Namespace

from frontdesk.access.people import Person
from frontdesk.problems import UserError
from frontdesk_cli.access.holders import add_action, add_organisation, organisations_to_list
from frontdesk_cli.access.sign_ins import sign_ins_of
from frontdesk_cli.access.values import format_time
from frontdesk_cli.admin import Administration, open_admin
from frontdesk_cli.output import add_json_flag, print_rows


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    listing = add_action(actions, "list", "List them", _list)
    add_json_flag(listing)
    remove = add_action(actions, "remove", "Refuse a person from the next call on, whatever the rules say", _remove)
    restore = add_action(actions, "restore", "Let a removed person sign in again", _restore)
    for change in (remove, restore):
        change.add_argument("name", metavar="NAME", help="their e-mail address or id")
    for action in (listing, remove, restore):
        add_organisation(action, "all")


def _list(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    administration = sign_ins_of(admin)
    rows = []
    for organisation in organisations_to_list(admin.directory, arguments.org):
        removed_ids = administration.removed_ids(organisation.name)
        rows += [_row(person, person.id in removed_ids) for person in administration.people(organisation.name)]
    print_rows(rows, arguments.json)


def _remove(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    for person in _named_people(admin, arguments):
        sign_ins_of(admin).remove_person(person)
        print(f"Removed {person.name} from the organisation {person.organisation}. Their data is kept.")


def _restore(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    for person in _named_people(admin, arguments):
        sign_ins_of(admin).restore_person(person)
        print(f"{person.name} can sign in to the organisation {person.organisation} again, if a rule matches.")


def _named_people(admin: Administration, arguments: Namespace) -> list[Person]:
    """One address can stand for several accounts at the provider, and one account can be in several organisations."""
    name = arguments.name.strip().lower()
    people = []
    for organisation in organisations_to_list(admin.directory, arguments.org):
        everyone = sign_ins_of(admin).people(organisation.name)
        people += [person for person in everyone if name in {person.id, person.name.lower()}]
    if not people:
        raise UserError("Nobody of that name or id has signed in. See `frontdesk person list`.")
    return people


def _row(person: Person, is_removed: bool) -> dict[str, object]:
    return {
        "id": person.id,
        "organisation": person.organisation,
        "name": person.name,
        "status": "removed" if is_removed else "active",
        "signedInAt": format_time(person.signed_in_at),
        "domain": person.domain,
    }
