"""Reading Markdown and MDX, with what each site generator adds to them.

1. `templates` and `text_includes` do to the text what a generator does before it parses it.
2. `scanner` finds the spans that are not CommonMark: tags, directives, shortcodes and comments.
3. `commonmark` has pyromark parse the text between them.
4. `reader` joins the two into one tree.
"""
