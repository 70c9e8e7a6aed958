"""A folder of built HTML: which files are pages, and where each stands in the site."""
