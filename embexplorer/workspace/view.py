"""The view state: the selection and each panel's options. Examples, lessons and projects all set it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self, get_type_hints

from embexplorer.analysis.phrases import PhraseSettings
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, SettingSpec, get_specs
from embexplorer.workspace.options.comparison import ComparisonOptions
from embexplorer.workspace.options.layout import LayoutOptions
from embexplorer.workspace.options.map import AssociationOptions, MapOptions
from embexplorer.workspace.options.matrix import MatrixOptions
from embexplorer.workspace.options.meaning import MeaningOptions, TopicOptions
from embexplorer.workspace.options.neighbours import NeighbourOptions
from embexplorer.workspace.options.passages import PassageOptions
from embexplorer.workspace.options.selection import Selection
from embexplorer.workspace.options.sentence import SentenceOptions

OptionUpdate = Mapping[str, Any] | Settings


@dataclass(frozen=True)
class View:
    """The selection and one options object for each panel. Its stored form is one flat mapping."""

    selection: Selection = field(default_factory=Selection)
    matrix: MatrixOptions = field(default_factory=MatrixOptions)
    map: MapOptions = field(default_factory=MapOptions)
    neighbours: NeighbourOptions = field(default_factory=NeighbourOptions)
    sentence: SentenceOptions = field(default_factory=SentenceOptions)
    layout: LayoutOptions = field(default_factory=LayoutOptions)
    comparison: ComparisonOptions = field(default_factory=ComparisonOptions)
    passages: PassageOptions = field(default_factory=PassageOptions)
    meaning: MeaningOptions = field(default_factory=MeaningOptions)
    topics: TopicOptions = field(default_factory=TopicOptions)
    phrases: PhraseSettings = field(default_factory=PhraseSettings)
    association: AssociationOptions = field(default_factory=AssociationOptions)

    def update_options(self, **updates: OptionUpdate) -> Self:
        """Return a copy with `updates` applied, as in `update_options(map={"x_dimension": 2})`.

        Each keyword names a group. Its value is a mapping of changed fields, or a whole options object.
        """
        groups: dict[str, Any] = {}
        for group_name, update in updates.items():
            if isinstance(update, Settings):
                groups[group_name] = update
            else:
                groups[group_name] = getattr(self, group_name).replace(**update)
        return replace(self, **groups)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Return the default view with `data`, a flat mapping of stored keys, applied."""
        return cls().apply_json(data)

    def apply_json(self, data: Mapping[str, Any]) -> Self:
        """Return a copy with `data`, a flat mapping of stored keys, applied."""
        updates: dict[str, dict[str, Any]] = {}
        for key, value in data.items():
            group_name, spec = find_option(key)
            updates.setdefault(group_name, {})[spec.name] = value
        return self.update_options(**updates)

    def to_json(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, as a flat mapping of stored keys."""
        data = {}
        for key, (group_name, spec) in _index_options().items():
            value = getattr(getattr(self, group_name), spec.name)
            if value != spec.default:
                data[key] = value
        return data


# Maps each field of View to its class.
OPTION_GROUPS: dict[str, type[Settings]] = get_type_hints(View)


def find_option(key: str) -> tuple[str, SettingSpec]:
    """Return the group name and the declaration of the option whose stored key is `key`."""
    options = _index_options()
    if key not in options:
        raise UserError(Message("The view has no setting called {key}.", key=repr(key)))
    return options[key]


@cache
def _index_options() -> dict[str, tuple[str, SettingSpec]]:
    """Map each stored key to its group name and declaration."""
    return {
        spec.key: (group_name, spec)
        for group_name, options_class in OPTION_GROUPS.items()
        for spec in get_specs(options_class)
    }
