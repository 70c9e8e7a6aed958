"""The limits that the manual states. `frontdesk upload` reads them too, so this module imports nothing slow."""

from frontdesk.web.paths import GATEWAY_API

MIB = 2**20
GIB = 2**30

MAX_FILE_BYTES = 1024 * GIB
MAX_INLINE_BYTES = 4 * MIB  # Encoded once as base64, a file of this size fits in a Lambda event.
MAX_ASSETS = 1_000_000  # An organisation needs this limit too, because URLs and empty files use no storage.
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 32

# S3 sets the first two of these.
MAX_PARTS = 10_000
MIN_PART_BYTES = 5 * MIB
MAX_PART_BYTES = 512 * MIB
DEFAULT_PART_BYTES = 128 * MIB  # Large parts mean few steps for an agent, and the largest file needs them.
MAX_PARTS_SIGNED = 8  # Each signed URL is nearly 2,000 characters long.
MAX_RANGES_NAMED = 50

DOWNLOAD_URL_SECONDS = 15 * 60
PART_URL_SECONDS = 60 * 60
UPLOAD_UNUSED_SECONDS = 60 * 60  # An upload with no signed part expires soon, as its caller may not know of it.
UPLOAD_IDLE_SECONDS = 72 * 60 * 60

HOW_TO_UPLOAD = (
    f"Send a file of over {MAX_INLINE_BYTES // MIB} MiB in parts: with the start_upload tool, "
    f"with POST {GATEWAY_API}/uploads, or with the command `frontdesk upload FILE`."
)
