"""A setting is declared once. That gives its form field, flag, validation, cache key and stored form."""

import dataclasses
import math
import numbers
import types
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform, get_args, get_origin, get_type_hints

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

Value = TypeVar("Value")
SettingsType = TypeVar("SettingsType", bound="Settings")


@dataclasses.dataclass(frozen=True)
class SettingSpec:
    """The declaration of one setting."""

    name: str  # the Python attribute
    value_type: type  # bool, int, float, str, tuple (of strings) or a Settings class
    is_optional: bool  # None is allowed, and means "derive it from the corpus"
    default: Any
    key: str  # in projects and lessons, and as a flag; changing it needs a migration
    label: str
    help: str
    minimum: float
    maximum: float
    choices: tuple[Any, ...]  # strings, or Settings classes
    choice_labels: Mapping[Any, str] = dataclasses.field(compare=False)
    is_advanced: bool  # shown under "More"

    @property
    def flag(self) -> str:
        """The command-line flag, such as '--min-count'."""
        return "--" + self.key.replace("_", "-")

    @property
    def is_nested(self) -> bool:
        """Whether the value is itself a Settings object."""
        return issubclass(self.value_type, Settings)

    def validate_value(self, value: Any) -> Any:
        """Return `value` as its plain Python type, or raise a UserError that says what is allowed."""
        if value is None and self.is_optional:
            return None
        if self.value_type in (int, float):
            return self._validate_number(value)
        if self.value_type is tuple:
            if isinstance(value, Iterable) and not isinstance(value, str):
                return tuple(map(str, value))
            raise self._create_error(Message("a list of strings"), value)
        if self.choices and not self.is_nested:
            if value in self.choices:
                return value
            raise self._create_error(Message("one of {choices}", choices=", ".join(self.choices)), value)
        if isinstance(value, self.value_type):
            return value
        raise self._create_error(Message("a {type_name}", type_name=self.value_type.__name__), value)

    def _validate_number(self, value: Any) -> Any:
        number_class = numbers.Integral if self.value_type is int else numbers.Real
        is_number = isinstance(value, number_class) and not isinstance(value, bool)
        if is_number and self.minimum <= value <= self.maximum:
            return self.value_type(value)
        limits = {"minimum": f"{self.minimum:,.10g}", "maximum": f"{self.maximum:,.10g}"}
        if self.value_type is int:
            raise self._create_error(Message("a whole number from {minimum} to {maximum}", **limits), value)
        raise self._create_error(Message("a number from {minimum} to {maximum}", **limits), value)

    def _create_error(self, expected: str, value: Any) -> UserError:
        return UserError(
            Message(
                "{label} ({flag}) must be {expected}, not {value}.",
                label=self.label,
                flag=self.flag,
                expected=expected,
                value=repr(value),
            )
        )


def declare_setting(
    key: str,
    default: Any,
    *,
    label: str,
    help: str,
    minimum: float = -math.inf,
    maximum: float = math.inf,
    choices: Mapping[str, str] | Iterable[Any] = (),
    is_advanced: bool = False,
) -> Any:
    """Declare a field of a Settings class.

    `key` names it in stored data and on the command line. `help` is one sentence, for the tooltip and the
    flag. `choices` maps each allowed string to its label, or lists the allowed Settings classes.
    """
    choice_labels = dict(choices) if isinstance(choices, Mapping) else {cls: cls.title for cls in choices}
    metadata = {
        "key": key,
        "label": label,
        "help": help,
        "minimum": minimum,
        "maximum": maximum,
        "choices": tuple(choice_labels),
        "choice_labels": choice_labels,
        "is_advanced": is_advanced,
    }
    return dataclasses.field(default=default, metadata=metadata)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Settings:
    """Base class of frozen, keyword-only dataclasses that validate their fields."""

    name: ClassVar[str] = ""  # the stable id, in stored data and on the command line
    title: ClassVar[str] = ""  # as shown in the window
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, frozen=True, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        for spec in get_specs(type(self)):
            object.__setattr__(self, spec.name, spec.validate_value(getattr(self, spec.name)))

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_changes().items())
        return f"{type(self).__name__}({arguments})"

    def get_values(self) -> dict[str, Any]:
        """Return every setting's value, by Python name."""
        return {spec.name: getattr(self, spec.name) for spec in get_specs(type(self))}

    def get_changes(self) -> dict[str, Any]:
        """Return the values that differ from their defaults, by Python name."""
        values = self.get_values()
        specs = get_specs(type(self))
        return {spec.name: values[spec.name] for spec in specs if values[spec.name] != spec.default}

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with `changes` applied."""
        return dataclasses.replace(self, **changes)

    def convert_to(self, target_class: type[SettingsType]) -> SettingsType:
        """Return a `target_class` with those changed settings that both classes declare identically."""
        shared_names = {spec.name for spec in get_specs(type(self)) if spec in get_specs(target_class)}
        return target_class(
            **{name: value for name, value in self.get_changes().items() if name in shared_names}
        )

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Create an instance from those `values` that this class declares, ignoring the others."""
        return cls(**{spec.name: values[spec.name] for spec in get_specs(cls) if spec.name in values})

    def to_json(self) -> dict[str, Any]:
        """Return every value by its stored key, after the class's `name` if it has one."""
        data: dict[str, Any] = {"name": self.name} if self.name else {}
        for spec in get_specs(type(self)):
            value = getattr(self, spec.name)
            data[spec.key] = value.to_json() if spec.is_nested else value
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Invert `to_json`. A missing key takes its default, and an unknown key is a UserError."""
        specs_by_key = {spec.key: spec for spec in get_specs(cls)}
        values = {}
        for key, value in data.items():
            if key == "name":
                continue
            if key not in specs_by_key:
                owner = cls.title or cls.__name__
                raise UserError(Message("{owner} has no setting called {key}.", owner=owner, key=repr(key)))
            spec = specs_by_key[key]
            if spec.is_nested:
                value = find_by_name(spec.choices, value["name"]).from_json(value)
            values[spec.name] = value
        return cls(**values)


def get_specs(cls: type) -> tuple[SettingSpec, ...]:
    """Return the declarations of the Settings class `cls`, in order."""
    return _build_specs(cls)  # a separate function, because `cache` erases the argument types


def get_spec(cls: type, name: str) -> SettingSpec:
    """Return the declaration of the setting of `cls` whose Python name is `name`."""
    return next(spec for spec in get_specs(cls) if spec.name == name)


def find_by_name(classes: Iterable[Any], name: str) -> Any:
    """Return the one of the Settings `classes` whose stable id is `name`."""
    classes_by_name = {cls.name: cls for cls in classes}
    if name not in classes_by_name:
        choices = ", ".join(classes_by_name)
        raise UserError(Message("{name} is not one of {choices}.", name=repr(name), choices=choices))
    return classes_by_name[name]


def require_resolved(value: Value | None) -> Value:
    """Return `value`, an optional setting that has already been derived from the corpus."""
    assert value is not None, "the settings must be resolved before use"
    return value


@cache
def _build_specs(cls: type) -> tuple[SettingSpec, ...]:
    hints = get_type_hints(cls)
    specs = []
    for field in dataclasses.fields(cls):
        hint = hints[field.name]
        is_optional = isinstance(hint, types.UnionType)
        if is_optional:
            hint = get_args(hint)[0]
        specs.append(
            SettingSpec(field.name, get_origin(hint) or hint, is_optional, field.default, **field.metadata)
        )
    return tuple(specs)
