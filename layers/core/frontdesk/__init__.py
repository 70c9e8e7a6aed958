"""Everything that runs in Lambda."""

VERSION = "0.2.0"
GENERATOR = f"frontdesk@{VERSION}"
