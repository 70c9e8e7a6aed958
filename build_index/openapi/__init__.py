"""Loading OpenAPI 2.0, 3.0 and 3.1 into one model, for pages and for capabilities."""
