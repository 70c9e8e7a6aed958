"""The tree that every reader makes of a source, and the one writer that turns it into Markdown."""
