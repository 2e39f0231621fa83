"""Serialisation of the language models that cannot be fitted again from settings."""

from collections.abc import Mapping
from typing import Any, TypeVar

from embexplorer.core.messages import Message
from embexplorer.core.validation import StoredData, report_damage, require_valid
from embexplorer.language.model import LanguageModel
from embexplorer.language.neural.model import NeuralModel
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.transformer.model import TrainedTransformer
from embexplorer.vectors.model import WordVectors

ModelClass = TypeVar("ModelClass")

# Classes by type id: models that stand alone, and models that belong to word vectors.
IMPORTED_MODEL_CLASSES = {BackoffModel.type_id: BackoffModel}
NETWORK_CLASSES: dict[str, type[NeuralModel | TrainedTransformer]] = {
    NeuralModel.type_id: NeuralModel,
    TrainedTransformer.type_id: TrainedTransformer,
}


def serialise_language_model(model: LanguageModel) -> dict[str, Any]:
    """Return `model` as its type id, its JSON values and its arrays."""
    values, arrays = model.serialise()
    return {"type": model.type_id, "about": values, "arrays": arrays}


def deserialise_imported_model(data: StoredData) -> BackoffModel:
    """Invert `serialise_language_model` for an imported model. Damaged `data` raises UserError."""
    model_class, values, arrays = _unpack_model(data, IMPORTED_MODEL_CLASSES)
    return model_class.deserialise(values, arrays)


def deserialise_network(data: StoredData, vectors: WordVectors) -> LanguageModel:
    """Invert `serialise_language_model` for the model of `vectors`. Damaged `data` raises UserError."""
    model_class, values, arrays = _unpack_model(data, NETWORK_CLASSES)
    return model_class.deserialise(values, arrays, vectors)


def _unpack_model(data: StoredData, classes: Mapping[str, ModelClass]) -> tuple[ModelClass, Any, Any]:
    """Return the one of `classes` that `data` names, and the stored values and arrays."""
    with report_damage(Message("language model")):
        require_valid(data["type"] in classes, Message("its type is unknown"))
        return classes[data["type"]], data["about"], data["arrays"]
