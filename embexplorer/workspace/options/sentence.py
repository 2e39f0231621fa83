"""The view options of the Sentence panel."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


class SentenceOptions(Settings):
    """The options of the Sentence panel. `model_id` is a key of `Workspace.list_language_models()`."""

    title = Message("Sentence")

    text: str = declare_setting(
        "sentence",
        "",
        label=Message("Sentence"),
        help=Message("Type a sentence to see how probable each of its tokens is."),
    )
    model_id: str = declare_setting(
        "predictor", "ngram", label=Message("Model"), help=Message("The model that gives the probabilities.")
    )
    mode: str = declare_setting(
        "task",
        "score",
        label=Message("Task"),
        help=Message(
            "Score the sentence, compare smoothers, see what comes next, generate, or test on held-out text."
        ),
        choices={
            "score": Message("Score"),
            "smoothers": Message("Smoothers"),
            "next": Message("Next"),
            "generate": Message("Generate"),
            "perplexity": Message("Test"),
            "models": Message("Models"),
            "table": Message("Table"),
            "network": Message("Network"),
            "text": Message("Text"),
            "subwords": Message("Subwords"),
            "inside": Message("Inside"),
        },
    )
    show_conditionals: bool = declare_setting(
        "conditionals",
        False,
        label=Message("p(w | h)"),
        help=Message("Head each card with its conditional probability, such as p(read | john)."),
    )
    temperature: float = declare_setting(
        "temperature",
        1.0,
        label=Message("Temperature"),
        help=Message("Values below 1 favour likely words; values above 1 favour unlikely ones."),
        minimum=0,
        maximum=10,
    )
    seed: int = declare_setting(
        "seed",
        1,
        label=Message("Seed"),
        help=Message("The same seed gives the same sentences."),
        minimum=0,
        maximum=2**31 - 1,
    )
    prompt: str = declare_setting(
        "prompt", "", label=Message("Prompt"), help=Message("The text that each sample continues.")
    )
    top_k: int = declare_setting(
        "top_k",
        0,
        label=Message("Top-k"),
        help=Message("Draw from this many of the most probable tokens; 0 means all."),
        minimum=0,
        maximum=10**6,
    )
    top_p: float = declare_setting(
        "top_p",
        1.0,
        label=Message("Top-p"),
        help=Message("Draw from the fewest tokens whose probabilities sum to this or more."),
        minimum=0.001,
        maximum=1,
    )
    sample_index: int = declare_setting(
        "sample",
        0,
        label=Message("Sample"),
        help=Message("The index of the selected sample, from 0."),
        minimum=0,
        maximum=1000,
    )
    draw_index: int = declare_setting(
        "draw",
        0,
        label=Message("Draw"),
        help=Message("The index of the selected sample's token whose distribution is shown, from 0."),
        minimum=0,
        maximum=10**6,
    )
    inside_mode: str = declare_setting(
        "inside",
        "attention",
        label=Message("Inside"),
        help=Message("What to show of the selected token inside the transformer."),
        choices={
            "attention": Message("Attention"),
            "layers": Message("Prediction by layer"),
            "contexts": Message("Two sentences"),
        },
    )
    layer: int = declare_setting(
        "layer",
        1,
        label=Message("Layer"),
        help=Message("The layer whose heads are shown, from 1."),
        minimum=1,
        maximum=1000,
    )
    head: int | None = declare_setting(
        "head",
        None,
        label=Message("Head"),
        help=Message("The attention head that is marked, from 1."),
        minimum=1,
        maximum=1000,
    )
    other_text: str = declare_setting(
        "other_sentence",
        "",
        label=Message("Second sentence"),
        help=Message("A sentence that shares a word with the first."),
    )
    text_source: str = declare_setting(
        "text_source",
        "typed",
        label=Message("Text"),
        help=Message("Colour the typed or pasted text, or a document of the corpus."),
        choices={"typed": Message("Typed text"), "document": Message("Corpus document")},
    )
    text_page: int = declare_setting(
        "text_page",
        1,
        label=Message("Page"),
        help=Message("The page of a long text, from 1."),
        minimum=1,
        maximum=10**9,
    )
    baseline_id: str = declare_setting(
        "baseline",
        "",
        label=Message("Against"),
        help=Message("A second model: the colours then show which predicts each span better."),
    )
    merge_step: int | None = declare_setting(
        "merge_step",
        None,
        label=Message("After merge"),
        help=Message("How many of the merges are applied; empty for all."),
        minimum=0,
        maximum=10**6,
    )
