"""A live site becomes a folder of built HTML, through a cache."""
