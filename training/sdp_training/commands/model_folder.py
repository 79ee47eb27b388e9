"""The folder that `fit` writes. Afterwards `sdp-scan --model` must use the new models, and no earlier one."""

import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from sdp_hook.errors import SdpError
from sdp_hook.model.card import CARD, Model, save_model
from sdp_hook.model.choice import cards_in

FORESTS = f"forest-{'[0-9a-f]' * 12}.bin"
# A model of other people's columns. sdp-scan refuses any folder that holds one.
TABLE = "table"


def _places(output: Path, subjects: Collection[str]) -> list[Path]:
    """Where `fit` puts models of these subjects."""
    return [output / f"{subject}{form}" for subject in subjects for form in ("", "-no-history")]


def _subject_in(folder: Path) -> str | None:
    """None if the card is damaged, or is not a model's."""
    with suppress(ValueError, KeyError, TypeError):
        card = json.loads((folder / CARD).read_bytes())
        if "forest_sha256" in card:
            return str(card["subject"])
    return None


def _holds_model(folder: Path) -> bool:
    return (folder / CARD).is_file() and bool(_subject_in(folder) or any(folder.glob(FORESTS)))


def _try_writing(folder: Path) -> None:
    missing = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise SdpError(f"cannot save a model in {folder} ({cause}): choose another --output") from error
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()


def check_output(output: Path, subjects: Collection[str]) -> None:
    """Before the training: we can write there, and nothing that we may not replace is in the way."""
    for folder in (output, *_places(output, subjects)):
        _try_writing(folder)
    replaceable = _places(output, {*subjects, TABLE})
    for folder in (card.parent for card in cards_in(output)):
        if folder in replaceable and _holds_model(folder):
            continue
        subject = _subject_in(folder)
        if subject is None:
            trouble = "is not a model's card"
        elif subject in subjects:
            trouble = "could be used in place of the new model"
        elif TABLE in (subject, *subjects):
            trouble = "cannot share a folder with the new model, since sdp-scan can use only one of them"
        else:
            continue
        raise SdpError(f"{folder / CARD} {trouble}: move it, or choose another --output")


def _remove_model(folder: Path) -> None:
    """Whatever else is in the folder stays, and so does a model that it only links to."""
    if folder.is_symlink():
        folder.unlink()
        return
    for path in (folder / CARD, *folder.glob(FORESTS)):
        path.unlink()
    if not any(folder.iterdir()):
        folder.rmdir()


def replace_models(output: Path, subjects: Collection[str], models: Sequence[Model]) -> list[Path]:
    """Returns where earlier models of these subjects were removed, having no successor."""
    saved = [output / model.name for model in models]
    for model, folder in zip(models, saved, strict=True):
        save_model(model, folder)
    earlier = [f for f in _places(output, sorted({*subjects, TABLE})) if f not in saved and _holds_model(f)]
    for folder in earlier:
        _remove_model(folder)
    return earlier
