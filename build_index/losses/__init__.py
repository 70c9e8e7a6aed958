"""Finding what agents will not get, and reporting it. Readers and generators note their own losses as well."""
