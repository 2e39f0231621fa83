"""The identity of a pretrained model, which a project stores instead of its weights."""

from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Self

from embexplorer.core.messages import Message
from embexplorer.storage.pretrained.catalogue import (
    PRETRAINED_MODELS,
    PRETRAINED_PREFIX,
    WEIGHTS_FILE,
    compute_checksum,
)

_CHECKSUM_PREFIX = "sha256:"


@dataclass(frozen=True)
class ModelReference:
    """A catalogued model's name and commit, or another directory's name and the checksum of its weights."""

    name: str
    revision: str
    source: str = field(default="", compare=False)  # opens the model on this computer; it is not stored

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Identify the model in `directory`."""
        for model in PRETRAINED_MODELS.values():
            if directory == model.directory:
                return cls(model.name, model.revision, PRETRAINED_PREFIX + model.name)
        return cls(
            directory.name, _CHECKSUM_PREFIX + compute_checksum(directory / WEIGHTS_FILE), str(directory)
        )

    @property
    def is_catalogued(self) -> bool:
        """Whether this revision can be downloaded."""
        return self.name in PRETRAINED_MODELS and PRETRAINED_MODELS[self.name].revision == self.revision

    def find_directory(self, project_directory: Path | None) -> Path | None:
        """Return the directory of exactly this model, in the cache or in `project_directory`, or None."""
        if self.is_catalogued:
            model = PRETRAINED_MODELS[self.name]
            return model.directory if model.is_downloaded else None
        if project_directory is None:
            return None
        directory = project_directory / PureWindowsPath(self.name).name
        try:
            is_match = (directory / WEIGHTS_FILE).is_file() and self.from_directory(directory) == self
        except OSError:
            return None
        return directory if is_match else None

    def describe_absence(self) -> Message:
        """Say that a project's model is not available, and how to supply it."""
        if self.is_catalogued:
            return Message(
                "This project uses {name}, which is not downloaded or is damaged. "
                "Choose Model > Pretrained models, or run: embexplorer download {name}",
                name=self.name,
            )
        return Message(
            "This project uses the model {name} (revision {revision}), which was not found. "
            "Put its directory beside the project, or open it in Model > Pretrained models.",
            name=self.name,
            revision=self.revision.removeprefix(_CHECKSUM_PREFIX)[:12],
        )
