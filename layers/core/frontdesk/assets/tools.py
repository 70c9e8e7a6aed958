"""The operations that create, list, read and delete assets."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from frontdesk.assets.base64_content import decode_content
from frontdesk.assets.context import AssetContext
from frontdesk.assets.mime_types import AssetType, guess_mime_type
from frontdesk.assets.models import AnyCase, Asset, BlankIsAbsent, DescriptionArguments
from frontdesk.models import Arguments, Model
from frontdesk.operations import Effects, Rest, operation
from frontdesk.web.paths import GATEWAY_API

ASSETS_PATH = f"{GATEWAY_API}/assets"
ASSET_PATH = f"{ASSETS_PATH}/{{assetId}}"
CREATES = Effects(read_only=False, idempotent=False)
DESTROYS = Effects(read_only=False, destructive=True)


def _check_url(url: str | None) -> str | None:
    if url is None:
        return None
    url = url.strip()
    if not _is_web_url(url):
        raise ValueError("It must be an http or https URL. Send a local file, or a data: URL, as contentBase64")
    return url


def _is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    has_host = bool(parts.hostname) and " " not in parts.netloc
    return parts.scheme in {"http", "https"} and has_host and url.isprintable()


class CreateAssetArguments(DescriptionArguments):
    url: Annotated[str | None, BlankIsAbsent, AfterValidator(_check_url)] = Field(
        None, max_length=8192, description="An http(s) URL to keep as a reference. It is never fetched."
    )
    content_base64: str | None = Field(None, description="A file of up to 4 MiB, in base64. Needs fileName.")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.url and self.content_base64:
            raise ValueError("Give url to keep a reference, or contentBase64 to store a file, but not both")
        if not self.url and self.content_base64 is None:
            raise ValueError("Give url, or contentBase64 with fileName. For a large file, use start_upload")
        if not self.url and not self.file_name:
            raise ValueError("contentBase64 needs a fileName")
        return self


class AssetArguments(Arguments):
    asset_id: str = Field(description="From create_asset, complete_upload or list_assets.")


class ListAssetsArguments(Arguments):
    type: Annotated[AssetType | None, AnyCase] = Field(None, description="Only assets of this type.")
    limit: int = Field(20, ge=1, le=100, description="The most to return. Large metadata can shorten a page.")
    cursor: str | None = Field(None, description="The nextCursor of the page before.")


class AssetPage(Model):
    assets: list[Asset]
    next_cursor: str | None = None


class DeletedAsset(Model):
    asset_id: str
    deleted: bool = True


@operation("Create an asset", rest=Rest("POST", ASSETS_PATH, 201), effects=CREATES)
def create_asset(context: AssetContext, arguments: CreateAssetArguments) -> Asset:
    """Keep a URL, or store a small file, as an asset. Give either url, or contentBase64 with fileName.
    If you have a shell, send a file of more than a few kilobytes with start_upload, which takes any size.
    """
    scope = context.asset_scope
    if arguments.url:
        mime_type = guess_mime_type(arguments.file_name or "") or guess_mime_type(urlsplit(arguments.url).path)
        return context.assets.store.add_url_asset(scope, arguments.describe(mime_type, url=arguments.url))
    content, declared_type = decode_content(arguments.content_base64 or "")
    return context.assets.create_file_asset(scope, arguments.describe_file(len(content), declared_type), content)


@operation("List assets", rest=Rest("GET", ASSETS_PATH))
def list_assets(context: AssetContext, arguments: ListAssetsArguments) -> AssetPage:
    """List the assets in this key's resource domain, newest first. get_asset gives a file's download URL."""
    domain = context.asset_scope.domain
    assets, cursor = context.assets.store.list_assets(domain, arguments.type, arguments.limit, arguments.cursor)
    return AssetPage(assets=assets, next_cursor=cursor)


@operation("Get an asset", rest=Rest("GET", ASSET_PATH))
def get_asset(context: AssetContext, arguments: AssetArguments) -> Asset:
    """Read one asset. A stored file comes with a downloadUrl that needs no key and lasts up to 15 minutes."""
    return context.assets.get_asset(context.asset_scope, arguments.asset_id)


@operation("Delete an asset", rest=Rest("DELETE", ASSET_PATH), effects=DESTROYS)
def delete_asset(context: AssetContext, arguments: AssetArguments) -> DeletedAsset:
    """Delete an asset and its file for good."""
    context.assets.delete_asset(context.asset_scope, arguments.asset_id)
    return DeletedAsset(asset_id=arguments.asset_id)
