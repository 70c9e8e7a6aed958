"""Reading an operation of an API description as a page."""
