"""Each reader turns one kind of source into a document tree."""
