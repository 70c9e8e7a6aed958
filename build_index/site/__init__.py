"""A docs folder as a whole: which sources are published, their routes, navigation and link targets."""
