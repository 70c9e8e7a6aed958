"""Decoding `contentBase64`, in any of the forms that common tools print."""

import re
from base64 import b64decode, b64encode

from frontdesk.assets.limits import HOW_TO_UPLOAD
from frontdesk.problems import Problem

DATA_URL_PREFIX = re.compile(r"data:([^,]{0,255});base64,", re.IGNORECASE)
# Windows' certutil puts these lines around any file that it encodes. They are matched with spaces removed.
CERTUTIL_START = "-----BEGINCERTIFICATE-----"
CERTUTIL_END = "-----ENDCERTIFICATE-----"


def decode_content(text: str) -> tuple[bytes, str]:
    """Return the bytes, and the MIME type from a `data:` prefix. Without a prefix, the type is empty."""
    text = "".join(text.removeprefix("\ufeff").split())
    mime_type = ""
    prefix = DATA_URL_PREFIX.match(text)
    if prefix:
        mime_type = prefix[1]
        text = text[prefix.end() :]
    text = _to_standard_base64(text.removeprefix(CERTUTIL_START).removesuffix(CERTUTIL_END))
    try:
        content = b64decode(text, validate=True)
    except ValueError as error:
        raise _invalid_base64() from error
    # Text that was cut short often still decodes, but it rarely encodes back to the same last character.
    if b64encode(content).decode() != text:
        raise _invalid_base64()
    return content, mime_type


def _to_standard_base64(text: str) -> str:
    """Convert the URL-safe alphabet, and add missing padding."""
    if "+" not in text and "/" not in text:
        text = text.replace("-", "+").replace("_", "/")
    return text + "=" * (-len(text) % 4)


def _invalid_base64() -> Problem:
    detail = "contentBase64 is not base64: it is cut short, or holds other characters."
    return Problem(400, "INVALID_BASE64", detail, f"Send the whole output of `base64 < FILE`. {HOW_TO_UPLOAD}")
