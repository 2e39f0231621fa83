"""The settings that control decoding and tokenisation."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.corpus.languages import LANGUAGE_TITLES, LanguageRules, get_language_rules


class Reading(Settings):
    """How input files are decoded and split into documents, sentences and tokens."""

    title = Message("Reading")

    encoding: str | None = declare_setting(
        "encoding",
        None,
        label=Message("Encoding"),
        help=Message("The character encoding of the files, such as utf-8 or big5."),
    )
    text_column: str | None = declare_setting(
        "text_column",
        None,
        label=Message("Text column"),
        help=Message("The column of a table that contains the documents' text."),
    )
    sheet: str | None = declare_setting(
        "sheet",
        None,
        label=Message("Sheet"),
        help=Message("The sheet of a workbook that contains the table."),
    )
    split_at: str | None = declare_setting(
        "split_at",
        None,
        label=Message("Split at"),
        help=Message("Start a new document at each match of this text or regular expression."),
    )
    remove_pattern: str | None = declare_setting(
        "remove_pattern",
        None,
        label=Message("Remove"),
        help=Message("Remove each match of this text or regular expression, such as a dateline."),
    )
    language: str | None = declare_setting(
        "language",
        None,
        label=Message("Language"),
        help=Message("The language, which selects the stop list, case rules, elisions and abbreviations."),
        choices=LANGUAGE_TITLES,
    )
    documents: str = declare_setting(
        "documents",
        "auto",
        label=Message("Documents"),
        help=Message("What counts as one document: a file (or a table's row), a paragraph or a line."),
        choices={
            "auto": Message("Auto"),
            "files": Message("Files"),
            "paragraphs": Message("Paragraphs"),
            "lines": Message("Lines"),
        },
    )
    sentences: str = declare_setting(
        "sentences",
        "auto",
        label=Message("Sentences"),
        help=Message(
            "Where a sentence ends: at line breaks, at sentence punctuation, or as detected from the text."
        ),
        choices={"auto": Message("Auto"), "lines": Message("Lines"), "punctuation": Message("Punctuation")},
    )
    tokens: str = declare_setting(
        "tokens",
        "words",
        label=Message("Tokens"),
        help=Message(
            "The unit that is counted: words in any script, strings separated by white space, or characters."
        ),
        choices={
            "words": Message("Words"),
            "whitespace": Message("Whitespace"),
            "characters": Message("Characters"),
        },
    )
    numbers: str = declare_setting(
        "numbers",
        "keep",
        label=Message("Numbers"),
        help=Message("Keep each number, merge them all into the one word <number>, or drop them."),
        choices={"keep": Message("Keep"), "merge": Message("Merge"), "drop": Message("Drop")},
    )
    chinese_script: str = declare_setting(
        "chinese_script",
        "keep",
        label=Message("Chinese"),
        help=Message("Count Traditional and Simplified spellings as one word, shown in the chosen script."),
        choices={
            "keep": Message("As written"),
            "traditional": Message("Merge as Traditional"),
            "simplified": Message("Merge as Simplified"),
        },
    )
    token_rules: str = declare_setting(
        "token_rules",
        "2",
        label=Message("Token rules"),
        help=Message("The major version of embexplorer whose rules for words and sentences apply."),
        choices={"2": Message("Version 2"), "1": Message("Version 1")},
    )
    lemmas: bool = declare_setting(
        "lemmas",
        False,
        label=Message("Lemmas"),
        help=Message("Count each word as its dictionary form, so that mice and mouse are one word."),
    )
    keep_case: bool = declare_setting(
        "keep_case",
        False,
        label=Message("Keep case"),
        help=Message("Distinguish upper case from lower case, so that May and may are two words."),
    )
    keep_punctuation: bool = declare_setting(
        "keep_punctuation",
        False,
        label=Message("Keep punctuation"),
        help=Message("Count each punctuation mark and symbol as a token."),
    )
    remove_duplicates: bool = declare_setting(
        "remove_duplicates",
        False,
        label=Message("Remove duplicates"),
        help=Message("Exclude each document that has the same tokens as an earlier one."),
    )
    stop_words: tuple[str, ...] = declare_setting(
        "stop_words",
        (),
        label=Message("Stop words"),
        help=Message("Words to exclude from the matrix and the vectors; language models still use them."),
    )
    phrases: tuple[str, ...] = declare_setting(
        "phrases",
        (),
        label=Message("Phrases"),
        help=Message("Phrases to count as one word, such as New York."),
    )
    spellings: tuple[str, ...] = declare_setting(
        "spellings",
        (),
        label=Message("Spellings"),
        help=Message("Spellings to count as one word, written 臺灣=台灣; the first one is shown."),
    )

    @property
    def file_settings(self) -> tuple[str | None, str | None, str | None]:
        """The settings that apply while files are read: the encoding, the text column and the sheet."""
        return self.encoding, self.text_column, self.sheet

    @property
    def has_current_rules(self) -> bool:
        """Whether `token_rules` selects this version's rules. Those of version 1 ignore the language."""
        return self.token_rules == "2"

    @property
    def language_rules(self) -> LanguageRules:
        """The rules of `language` that apply under `token_rules`."""
        return get_language_rules(self.language if self.has_current_rules else None)
