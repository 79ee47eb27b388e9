"""`sdp-train data`: fetch the papers' data sets from their pinned sources."""

import argparse
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from sdp_hook.errors import SdpError
from sdp_hook.support.storage import write_atomically
from sdp_hook.support.terminal import with_progress
from sdp_training.data import datasets
from sdp_training.data.datasets import DEFAULT_DATA_DIR, DataSet

SOURCE_HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 60
MAX_DOWNLOAD_BYTES = 16 * 2**20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="take the files from this local copy; download nothing"
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=DEFAULT_DATA_DIR,
        metavar="DIR",
        help="where the files go (default: %(default)s, where the other commands look)",
    )


def run(arguments: argparse.Namespace) -> None:
    files = {dataset.path: dataset for dataset in datasets.manifest().values()}
    for dataset in with_progress(files.values(), len(files), "Fetching"):
        target = arguments.output / dataset.path
        if arguments.data_dir:
            write_atomically(target, datasets.checked_path(dataset, arguments.data_dir).read_bytes())
        elif not (target.is_file() and dataset.matches(target.read_bytes())):
            write_atomically(target, download(dataset))
    print(f"{len(files)} files are in {arguments.output}, each with the expected SHA-256.")


def download(dataset: DataSet) -> bytes:
    url = f"{SOURCE_HOST}/{quote(dataset.source)}"
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read(MAX_DOWNLOAD_BYTES)
    except (OSError, HTTPException) as error:
        raise SdpError(f"cannot download {url} ({error}); try again, or use --data-dir") from error
    if not dataset.matches(content):
        raise SdpError(f"{url} does not have the expected SHA-256; try again, or use --data-dir")
    return content
