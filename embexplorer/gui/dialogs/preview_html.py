"""Rich text that shows how the first documents are tokenised."""

import html

from embexplorer.core.messages import tr, translate
from embexplorer.corpus.preview import DocumentPreview
from embexplorer.gui.widgets import theme
from embexplorer.queries.preview import PreviewResult

_MAX_NOTES = 4  # the last ones, which describe the cleaning
_MAX_SENTENCES = 5  # of each document
_MAX_TOKENS = 80  # of each sentence
_MAX_TOKEN_LENGTH = 100  # characters
_WORD_JOINER = "\u2060"


def render_preview(result: PreviewResult) -> str:
    """Return HTML with the notes, a bullet for each sentence, tokens shaded and stop words struck out."""
    notes = "".join(
        f"<div style='color:{theme.get_theme().muted}'>{html.escape(translate(note))}</div>"
        for note in result.notes[-_MAX_NOTES:]
    )
    if notes:
        notes += "<hr>"
    if not result.documents:
        return notes + html.escape(tr("With these settings, the first documents have no tokens."))
    return notes + "".join(_render_document(document, result.stop_words) for document in result.documents)


def _render_document(document: DocumentPreview, stop_words: frozenset[str]) -> str:
    sentences = document.sentences[:_MAX_SENTENCES]
    is_truncated = len(document.sentences) > _MAX_SENTENCES or not document.is_complete
    items = []
    for number, tokens in enumerate(sentences, 1):
        text = "&nbsp; ".join(_render_token(token, stop_words) for token in tokens[:_MAX_TOKENS])
        if len(tokens) > _MAX_TOKENS or (is_truncated and number == len(sentences)):
            text += " …"
        items.append(f"<li style='line-height:115%'>{text}</li>")
    return f"<b>{html.escape(document.name)}</b><ul style='margin: 2px 0 10px -20px'>{''.join(items)}</ul>"


def _render_token(token: str, stop_words: frozenset[str]) -> str:
    colours = theme.get_theme()
    text = html.escape(token[:_MAX_TOKEN_LENGTH]).replace(" ", "&nbsp;")
    if token in stop_words:
        return f"<s style='color:{colours.muted}'>{text}</s>"
    if text.isalpha() and not text.isascii():
        text = _WORD_JOINER.join(text)  # prevents a line break inside a Chinese or Japanese token
    return f"<span style='background:{colours.accent_tint}'>{text}</span>"
