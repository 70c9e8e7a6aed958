"""How much one reply may hold."""

MAX_AGENT_REPLY_BYTES = 24_000  # This is about 12,000 tokens of the densest JSON.
MAX_PROGRAM_REPLY_BYTES = 4_000_000  # Lambda can return this much after encoding it as base64.
MAX_PAGE_BYTES = MAX_AGENT_REPLY_BYTES - 2_000  # This leaves room for the fields around a page's entries.
