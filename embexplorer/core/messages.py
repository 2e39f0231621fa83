"""Text for people: a template and its arguments, translated with gettext where it is shown.

A Message is a `str` whose value is the English text, so the Python API and JSON output need no conversion.
"""

import gettext
from collections.abc import Iterable, Mapping
from typing import Any, Self


class Message(str):
    """The English text of `template`, a literal with named fields, formatted with `arguments`."""

    template: str
    arguments: Mapping[str, Any]

    def __new__(cls, template: str, /, **arguments: Any) -> Self:
        return cls._create(template.format(**arguments), template=template, arguments=arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (type(self), str(self)), vars(self)

    @classmethod
    def _create(cls, text: str, **attributes: Any) -> Self:
        message = str.__new__(cls, text)
        vars(message).update(attributes)
        return message

    def replace_english(self, text: str) -> Self:
        """Return a copy that has the same translations, and whose English value is `text`."""
        return self._create(text, **vars(self))

    def translate_with(self, catalogue: gettext.NullTranslations) -> str:
        """Return the text in the language of `catalogue`."""
        template = self._find_template(catalogue)
        arguments = {name: _translate_argument(value, catalogue) for name, value in self.arguments.items()}
        if template is None:
            return str(self)
        return template.format(**arguments)

    def _find_template(self, catalogue: gettext.NullTranslations) -> str | None:
        return catalogue.gettext(self.template) if self.template else None


class PluralMessage(Message):
    """A message whose template depends on `count`, which both templates may use as a field."""

    plural_template: str

    def __new__(cls, singular: str, plural: str, count: float, /, **arguments: Any) -> Self:
        arguments["count"] = count
        template = singular if count == 1 else plural
        text = template.format(**arguments)
        return cls._create(text, template=singular, plural_template=plural, arguments=arguments)

    def _find_template(self, catalogue: gettext.NullTranslations) -> str | None:
        count = self.arguments["count"]
        plural_count = int(count) if count == int(count) else 2
        return catalogue.ngettext(self.template, self.plural_template, plural_count)


class JoinedMessage(Message):
    """Whole sentences or list items with a separator between them. Create it with `join_messages`."""

    parts: tuple[str, ...]
    separator: str

    def translate_with(self, catalogue: gettext.NullTranslations) -> str:
        """Return the parts in the language of `catalogue`, joined again."""
        parts = [_translate_argument(part, catalogue) for part in self.parts]
        if self.separator != " ":
            return self.separator.join(parts)
        # Full-width punctuation includes its own space.
        spaced_parts = (part if part.endswith(("。", "？", "！")) else f"{part} " for part in parts[:-1])
        return "".join([*spaced_parts, *parts[-1:]])


class StoredMessage(Message):
    """A message read from a file. Its template is untrusted, so it is only used as a catalogue key."""

    plural_template: str

    def translate_with(self, catalogue: gettext.NullTranslations) -> str:
        """Return the translation if `catalogue` has one that fits the arguments, else the stored text."""
        try:
            return super().translate_with(catalogue)
        except (LookupError, TypeError, ValueError, OverflowError):
            return str(self)

    def _find_template(self, catalogue: gettext.NullTranslations) -> str | None:
        if self.plural_template:
            template = catalogue.ngettext(self.template, self.plural_template, int(self.arguments["count"]))
        else:
            template = catalogue.gettext(self.template) if self.template else ""
        return None if template in (self.template, self.plural_template) else template


_catalogue: gettext.NullTranslations | None = None  # None for English


def set_catalogue(catalogue: gettext.NullTranslations | None) -> None:
    """Make `translate` use `catalogue` throughout the process; None selects English."""
    global _catalogue
    _catalogue = catalogue


def get_language() -> str:
    """Return the code of the interface language, such as "en" or "zh_TW"."""
    return _catalogue.info().get("language", "en") if _catalogue else "en"


def translate(text: str) -> str:
    """Return `text` in the interface language. A plain string, such as a user's word, is unchanged."""
    if not isinstance(text, Message):
        return text
    return text.translate_with(_catalogue) if _catalogue else str(text)


def tr(template: str, /, **arguments: Any) -> str:
    """Create a message and translate it at once, like Qt's function of the same name."""
    return translate(Message(template, **arguments))


def join_messages(messages: Iterable[str], separator: str = " ") -> Message:
    """Join the non-empty `messages` with `separator`, so that each can still be translated."""
    parts = tuple(message for message in messages if message)
    text = separator.join(parts)
    return JoinedMessage._create(text, template="", arguments={}, parts=parts, separator=separator)


def serialise_message(text: str) -> Any:
    """Return `text` as JSON: a plain string as it is, and a message with its template and arguments."""
    if not isinstance(text, Message):
        return text
    if isinstance(text, JoinedMessage):
        return {"parts": [serialise_message(part) for part in text.parts], "separator": text.separator}
    arguments = {name: _serialise_argument(value) for name, value in text.arguments.items()}
    data = {"text": str(text), "template": text.template, "arguments": arguments}
    if plural_template := getattr(text, "plural_template", ""):
        data["plural"] = plural_template
    return data


def deserialise_message(data: Any) -> str:
    """Invert `serialise_message`. Malformed `data` raises TypeError, KeyError or ValueError."""
    if not isinstance(data, dict):
        return _require_string(data)
    if "parts" in data:
        return join_messages(map(deserialise_message, data["parts"]), _require_string(data["separator"]))
    arguments = {
        name: value if isinstance(value, int | float) else deserialise_message(value)
        for name, value in dict(data["arguments"]).items()
    }
    return StoredMessage._create(
        _require_string(data["text"]),
        template=_require_string(data["template"]),
        plural_template=_require_string(data.get("plural", "")),
        arguments=arguments,
    )


def _translate_argument(value: Any, catalogue: gettext.NullTranslations) -> Any:
    return value.translate_with(catalogue) if isinstance(value, Message) else value


def _serialise_argument(value: Any) -> Any:
    if hasattr(value, "item"):  # a numpy scalar
        value = value.item()
    if isinstance(value, int) or (isinstance(value, float) and abs(value) < float("inf")):
        return value
    return serialise_message(value if isinstance(value, str) else str(value))


def _require_string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, got {type(value).__name__}")
    value.encode()  # JSON can encode a lone surrogate, which could not be printed
    return value
