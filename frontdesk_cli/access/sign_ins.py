"""What the commands `signin`, `rule` and `person` have in common."""

from frontdesk.problems import UserError
from frontdesk.signin.administration import SignInAdministration
from frontdesk_cli.admin import Administration


def sign_ins_of(admin: Administration) -> SignInAdministration:
    if admin.sign_ins is None:
        raise UserError("This stack was deployed without sign-in. Upgrade it with `sam build` and `sam deploy`.")
    return admin.sign_ins
