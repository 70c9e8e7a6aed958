"""A Model Context Protocol server without sessions or streams. It does no I/O, and knows nothing of docs or keys."""
