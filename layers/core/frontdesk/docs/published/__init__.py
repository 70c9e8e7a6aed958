"""Releases in S3, and the provider that the docs function serves them from."""
