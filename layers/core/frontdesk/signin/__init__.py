"""The OAuth 2.1 authorization server, with which people sign in from their MCP clients.

1. The client finds this server through `metadata.py`, and names itself as `clients.py` describes.
2. In `consent.py` a person approves the client, with an API key or at the owner's provider. The client gets a code.
3. In `token_endpoint.py` the client exchanges the code for tokens, and later refreshes them.

Nothing is stored before step 2 succeeds. `frontdesk.access` checks the tokens on each call.
"""
