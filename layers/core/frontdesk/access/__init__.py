"""Who may do what: organisations, their apps and agents, keys, grants, limits and the audit trail.

A request passes through two steps, which `control.py` joins:

1. Authentication turns its credential into an `Identity`. A credential is an API key or a sign-in's token.
2. Authorisation checks the identity's holders, grants and limits, and turns it into a `Caller`.

`directory.py` and `keyring.py` make the owner's changes. No function uses them.
"""
