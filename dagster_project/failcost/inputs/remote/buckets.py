"""Files at an address that fsspec knows, such as s3://bucket/logs."""

import glob
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from failcost.errors import InputError
from failcost.inputs.formats.names import is_data
from failcost.inputs.remote.secrets import expanded, without_secrets
from failcost.inputs.source import Source, StoredFile

T = TypeVar("T")

_TIME_KEYS = ("LastModified", "last_modified", "updated", "mtime", "created")


def _with_store(source: Source, work: Callable[[Any, str], T]) -> T:
    options = source.options
    address, given = expanded(source, options.path), expanded(source, options.storage_options)
    try:
        import fsspec

        return work(*fsspec.url_to_fs(address, skip_instance_cache=True, use_listings_cache=False, **given))
    except InputError:
        raise
    except ImportError as error:
        extra = " In your clone of failcost, run: pip install '.[s3]'" * address.startswith("s3")
        problem = f"the package for such an address is missing ({error}).{extra}"
    except Exception as error:  # each store's client has error types of its own
        problem = (
            f"it could not be fetched: {without_secrets(error, (options.path, options.storage_options), [address])}"
        )
    # Raised out here, so that no log can show the library's error as its cause.
    raise source.error(problem)


def _described(path: str, info: dict[str, Any]) -> StoredFile:
    time = next((info[key] for key in _TIME_KEYS if info.get(key)), 0)
    seconds = time.timestamp() if hasattr(time, "timestamp") else time if isinstance(time, int | float) else 0
    version = repr((info.get("ETag") or info.get("etag"), str(time))).encode()
    return StoredFile(path, info["size"] or 0, int(seconds * 1e9), zlib.crc32(version))


def stored_files(source: Source) -> dict[str, StoredFile]:
    """By address, every file that the `path` names: a file, a folder or a pattern."""

    def listing(store: Any, path: str) -> dict[str, StoredFile]:
        found = {}
        for match, info in (store.glob(path, detail=True) if glob.has_magic(path) else {path: None}).items():
            inside = {match: info} if info and info["type"] == "file" else store.find(match, detail=True)
            above = len(PurePosixPath(match).parts) - 1
            for name, own in inside.items():
                if not name.endswith("/") and all(map(is_data, PurePosixPath(name).parts[above:])):
                    found[store.unstrip_protocol(name)] = _described(name, own)
        return dict(sorted(found.items()))

    return _with_store(source, listing)


def copy_stored(source: Source, stored: StoredFile, folder: Path) -> Path:
    copy = folder / ("stored" + "".join(PurePosixPath(stored.path).suffixes[-2:]))
    _with_store(source, lambda store, _: store.get_file(stored.path, str(copy)))
    return copy
