"""The pretrained models that can be downloaded by name, each pinned to a commit and its files' checksums."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.languages import OTHER_LANGUAGE

PRETRAINED_PREFIX = "pretrained:"
CONFIG_FILE = "config.json"
TOKENISER_FILE = "tokenizer.json"
WEIGHTS_FILE = "model.safetensors"
FILE_NAMES = (CONFIG_FILE, TOKENISER_FILE, WEIGHTS_FILE)

_HASH_BLOCK_SIZE = 1 << 22
_LAST_LATIN_CHARACTER = "\u024f"


class ModelFile(NamedTuple):
    """A file's name, its size in bytes and its SHA-256 digest."""

    name: str
    size: int
    checksum: str


@dataclass(frozen=True)
class PretrainedModel:
    """The `files` of the commit `revision` of `repository` on the Hugging Face Hub."""

    repository: str
    revision: str
    summary: Message
    languages: Message
    licence: str
    publisher: str
    files: tuple[ModelFile, ...]

    @property
    def name(self) -> str:
        """The repository's name without its owner."""
        return self.repository.partition("/")[2]

    @property
    def megabytes(self) -> int:
        """The size of the download."""
        return round(sum(file.size for file in self.files) / 1e6)

    @property
    def cache_directory(self) -> Path:
        """The hub's cache, which other programs share."""
        from huggingface_hub import constants

        return Path(constants.HF_HUB_CACHE).absolute()

    @property
    def directory(self) -> Path:
        """The directory that has the files once they are downloaded."""
        repository_directory = "models--" + self.repository.replace("/", "--")
        return self.cache_directory / repository_directory / "snapshots" / self.revision

    @property
    def is_downloaded(self) -> bool:
        """Whether every file is present with the expected size."""
        return all(map(self._has_file, self.files))

    def find_invalid_files(self) -> list[ModelFile]:
        """Return the files that are absent or have the wrong checksum."""
        return [
            file
            for file in self.files
            if not self._has_file(file) or compute_checksum(self.directory / file.name) != file.checksum
        ]

    def _has_file(self, file: ModelFile) -> bool:
        try:
            return (self.directory / file.name).stat().st_size == file.size
        except OSError:
            return False


_MODELS = (
    PretrainedModel(
        "minishlab/potion-base-8M",
        "bf8b056651a2c21b8d2565580b8569da283cab23",
        Message("Word vectors, with a vector for any word. Start with this one."),
        Message("English"),
        "MIT",
        "Minish Lab",
        (
            ModelFile(CONFIG_FILE, 202, "2a6ac0e9aaa356a68a5688070db78fc3a464fefe85d2f06a1905ce3718687553"),
            ModelFile(
                TOKENISER_FILE, 683_666, "e67e803f624fb4d67dea1c730d06e1067e1b14d830e2c2202569e3ef0f70bb50"
            ),
            ModelFile(
                WEIGHTS_FILE, 30_236_760, "f65d0f325faadc1e121c319e2faa41170d3fa07d8c89abd48ca5358d9a223de2"
            ),
        ),
    ),
    PretrainedModel(
        "minishlab/potion-multilingual-128M",
        "73908c3438cf03b6a01bcb9611d62b23d0726f08",
        Message("Word vectors that place many languages in one space."),
        Message("101 languages, including Chinese"),
        "MIT",
        "Minish Lab",
        (
            ModelFile(CONFIG_FILE, 271, "595e4cab2093732efd5dbe084fd5c1826b5eea693b73b4c1fd971672867d2e54"),
            ModelFile(
                TOKENISER_FILE, 18_616_131, "19f1909063da3cfe3bd83a782381f040dccea475f4816de11116444a73e1b6a1"
            ),
            ModelFile(
                WEIGHTS_FILE, 512_361_560, "14b5eb39cb4ce5666da8ad1f3dc6be4346e9b2d601c073302fa0a31bf7943397"
            ),
        ),
    ),
    PretrainedModel(
        "distilbert/distilgpt2",
        "2290a62682d06624634c1f46a6ad5be0f47f38aa",
        Message("A language model for the Sentence panel: GPT-2 distilled to 6 layers."),
        Message("English"),
        "Apache 2.0",
        "Hugging Face",
        (
            ModelFile(CONFIG_FILE, 762, "4ec5947c1d59fee6212cdf3b0ec1a53eac02092554c5ff0a733488cbd2c64f3a"),
            ModelFile(
                TOKENISER_FILE, 1_355_256, "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6"
            ),
            ModelFile(
                WEIGHTS_FILE, 352_824_413, "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b"
            ),
        ),
    ),
    PretrainedModel(
        "openai-community/gpt2",
        "607a30d783dfa663caf39e06633721c8d4cfcd7e",
        Message("A language model for the Sentence panel: the smallest GPT-2, with 12 layers."),
        Message("English"),
        "MIT",
        "OpenAI",
        (
            ModelFile(CONFIG_FILE, 665, "0daed7749b4f02b8f76240d5444551d7b08712dab4d0adb8239c56ba823bb7b4"),
            ModelFile(
                TOKENISER_FILE, 1_355_256, "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6"
            ),
            ModelFile(
                WEIGHTS_FILE, 548_105_171, "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707"
            ),
        ),
    ),
)
PRETRAINED_MODELS = {model.name: model for model in _MODELS}


def get_pretrained_model(name: str) -> PretrainedModel:
    """Return the model called `name`, with or without PRETRAINED_PREFIX, or raise UserError."""
    name = name.removeprefix(PRETRAINED_PREFIX)
    for model in PRETRAINED_MODELS.values():
        if model.name.lower() == name.lower():
            return model
    raise UserError(
        Message(
            "There is no pretrained model called “{name}”. Choose from: {names}.",
            name=name,
            names=", ".join(PRETRAINED_MODELS),
        )
    )


def suggest_vector_model(language: str | None, text: str) -> PretrainedModel:
    """Return the vectors that suit a corpus in `language` (None if unknown) and the words of `text`."""
    is_latin = all(character <= _LAST_LATIN_CHARACTER for character in text if character.isalpha())
    is_english = is_latin and language in (None, OTHER_LANGUAGE, "en")
    return PRETRAINED_MODELS["potion-base-8M" if is_english else "potion-multilingual-128M"]


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 digest of the file at `path`, checking for cancellation meanwhile."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_HASH_BLOCK_SIZE):
            progress.check_cancelled()
            digest.update(block)
    return digest.hexdigest()
