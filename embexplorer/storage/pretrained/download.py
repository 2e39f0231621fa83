"""The download of a catalogued model. No other module of the program uses the network."""

import errno
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.storage.pretrained.catalogue import ModelFile, PretrainedModel, compute_checksum

_MAX_METADATA_TIMEOUT = 300  # seconds
_CHUNK_SIZE = 64 * 1024  # bytes between progress reports, each of which checks for cancellation
_hub_lock = threading.Lock()  # the hub's settings are global


def download_model(model: PretrainedModel) -> Path:
    """Download the files of `model` that are absent or damaged, and return its directory.

    A failure raises UserError. Neither a failure nor cancellation leaves a partial file.
    """
    from huggingface_hub.errors import HfHubHTTPError, HTTPError

    try:
        progress.start_stage(Message("Checking {name}", name=model.name))
        files = model.find_invalid_files()
        if files:
            _download_files(model, files)
    except HfHubHTTPError as error:
        message = Message(
            "Cannot download {name}: the server answered with HTTP status {status}. Try again later.",
            name=model.name,
            status=error.response.status_code,
        )
        raise UserError(message) from error
    except (OSError, HTTPError) as error:
        raise UserError(_describe_failure(model, error)) from error
    return model.directory


def _download_files(model: PretrainedModel, files: list[ModelFile]) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    progress.start_stage(Message("Downloading {name}", name=model.name))
    total_size = sum(file.size for file in files)
    existing_directory = next(path for path in model.directory.parents if path.exists())
    if shutil.disk_usage(existing_directory).free < total_size:
        raise OSError(errno.ENOSPC, "")
    reporter = _ProgressReporter(total_size)
    with _configure_hub() as timeout:
        # This fails at once when offline, whereas hf_hub_download retries and cannot be cancelled meanwhile.
        url = hf_hub_url(model.repository, files[0].name, revision=model.revision)
        get_hf_file_metadata(url, token=False, timeout=timeout)
        for file in files:
            progress.check_cancelled()
            path = model.directory / file.name
            _delete_file(path)
            hf_hub_download(
                model.repository, file.name, revision=model.revision, token=False, tqdm_class=reporter
            )  # type: ignore[call-overload]
            if compute_checksum(path) != file.checksum:
                _delete_file(path)
                raise UserError(
                    Message(
                        "Cannot download {name}: {file} arrived with the wrong checksum. Try again.",
                        name=model.name,
                        file=file.name,
                    )
                )


def _delete_file(path: Path) -> None:
    """Delete `path` and, since the hub's cache consists of symbolic links, its target."""
    path.resolve().unlink(missing_ok=True)
    path.unlink(missing_ok=True)


@contextmanager
def _configure_hub() -> Iterator[float]:
    """Turn off telemetry and Xet transfers, which cannot be cancelled. Yield the metadata timeout."""
    from huggingface_hub import constants

    with _hub_lock:
        timeout = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_METADATA_TIMEOUT)
        settings = {
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_ETAG_TIMEOUT": timeout,
            "DOWNLOAD_CHUNK_SIZE": _CHUNK_SIZE,
        }
        previous_settings = {name: getattr(constants, name) for name in settings}
        vars(constants).update(settings)
        try:
            yield timeout
        finally:
            vars(constants).update(previous_settings)


class _ProgressReporter:
    """Replaces the hub's tqdm class and its instances, to report the bytes received of `total_size`."""

    def __init__(self, total_size: int) -> None:
        self._total_size = total_size
        self._received_size = 0

    def __call__(self, **_options: Any) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        pass

    def update(self, byte_count: int) -> None:
        self._received_size += byte_count
        progress.report_progress(self._received_size, self._total_size)


def _describe_failure(model: PretrainedModel, error: Exception) -> Message:
    error_number = getattr(error, "errno", None)
    if error_number == errno.ENOSPC:
        return Message(
            "Cannot download {name}: the disk is full. Free {size:,} MB for {directory}.",
            name=model.name,
            size=model.megabytes,
            directory=str(model.cache_directory),
        )
    if error_number is not None and getattr(error, "filename", None):
        return Message(
            "Cannot download {name} to {directory}: {reason}. Set HF_HUB_CACHE to a writable directory.",
            name=model.name,
            directory=str(model.cache_directory),
            reason=getattr(error, "strerror", ""),
        )
    return Message(
        "Cannot download {name}: the connection to huggingface.co failed. "
        "Check that you are online, and try again. ({reason})",
        name=model.name,
        reason=str(error).partition("\n")[0] or type(error).__name__,
    )
