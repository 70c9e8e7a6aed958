"""Each object in the data bucket names its organisation, so that it can be erased even after its item is gone."""

OWNER_METADATA = "organisation"


def owner_metadata(organisation: str) -> dict[str, dict[str, str]]:
    """Return the parameters to add to the S3 request that creates an object."""
    return {"Metadata": {OWNER_METADATA: organisation}}
