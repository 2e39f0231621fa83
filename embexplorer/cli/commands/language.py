"""Commands that query a language model."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from embexplorer.cli.commands.preparation import prepare_language_model
from embexplorer.cli.output import CommandOutput, format_rows
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.import_notes import summarise_import
from embexplorer.language.sampling import Sampling
from embexplorer.language.subwords.bpe import BPE
from embexplorer.queries.bits_per_character import BitsPerCharacterQuery
from embexplorer.queries.generation import GenerationQuery
from embexplorer.queries.next_words import NextWordsQuery
from embexplorer.queries.perplexity import PerplexityQuery
from embexplorer.queries.scoring import ScoreQuery
from embexplorer.queries.subwords import SubwordsQuery
from embexplorer.workspace.loading import load_evaluation_text
from embexplorer.workspace.workspace import Workspace


def run_score(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the probability of each token of a text, and of the whole."""
    workspace, notes = prepare_language_model(workspace, arguments)
    result = ScoreQuery(workspace.get_language_model_inputs(), " ".join(arguments.sentence)).run()
    score = result.score
    totals = {"probability": score.probability, "log10": score.log10, "perplexity": score.perplexity}
    token_rows = (
        (f"{token.token}    [{token.note}]" if token.note else token.token, token.probability)
        for token in score.tokens
    )
    data = {**totals, "tokens": [token.to_json() for token in score.tokens]}
    text = f"{format_rows(token_rows)}\n\n{format_rows(totals.items())}"
    return CommandOutput(data, text, notes, result.iter_explanations())


def run_next(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the most probable tokens after a sentence's first words."""
    workspace, notes = prepare_language_model(workspace, arguments)
    result = NextWordsQuery(
        workspace.get_language_model_inputs(), " ".join(arguments.words), arguments.k
    ).run()
    data = {"next": [candidate._asdict() for candidate in result.words]}
    return CommandOutput(data, format_rows(result.words), notes, result.iter_explanations())


def run_perplexity(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the perplexity of a test text."""
    workspace, notes = prepare_language_model(workspace, arguments)
    test_text = load_evaluation_text(workspace.language_model().reading, Path(arguments.test))
    notes += summarise_import(test_text)
    result = PerplexityQuery(workspace.get_language_model_inputs(), test_text).run()
    data = result.perplexity.to_json()
    text = format_rows((key.replace("_", " "), value) for key, value in data.items())
    return CommandOutput(data, text, notes, result.iter_explanations())


def run_bits(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the bits per character of a test text under every language model."""
    workspace, notes = prepare_language_model(workspace, arguments)
    test_text = load_evaluation_text(workspace.language_model().reading, Path(arguments.test))
    result = BitsPerCharacterQuery.from_workspace(replace(workspace, test_text=test_text)).run()
    models = [
        {"model": cost.title, "bits_per_character": cost.bits_per_character, "tokens": cost.token_count}
        for cost in result.costs
    ]
    data = {"characters": len(result.costs[0].text), "models": models}
    text = format_rows((cost.title, cost.bits_per_character) for cost in result.costs)
    return CommandOutput(
        data, text, [*notes, *summarise_import(test_text), *result.notes], result.iter_explanations()
    )


def run_generate(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Print texts that are sampled from the language model."""
    if not arguments.k:
        raise UserError(Message("-k is the number of texts to generate, so it must be 1 or more."))
    sampling = Sampling(arguments.temperature, arguments.top_k, arguments.top_p)
    workspace, notes = prepare_language_model(workspace, arguments)
    seed = next(seed for seed in (arguments.sample_seed, arguments.seed, 1) if seed is not None)
    model = workspace.get_language_model_inputs()
    prompt = " ".join(arguments.words)
    result = GenerationQuery(model, arguments.k, seed, sampling, prompt, workspace.corpus).run()
    samples = [
        {
            "tokens": [token._asdict() for token in sample.tokens],
            "copied": [
                {"start": span.start, "end": span.end, "count": span.occurrence_count} for span in spans
            ],
        }
        for sample, spans in zip(result.samples, result.copied_spans, strict=True)
    ]
    data = {"sentences": result.sentences, "samples": samples}
    return CommandOutput(data, "\n".join(result.sentences), notes, result.iter_explanations())


def run_subwords(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Split a text by byte-pair encoding, and list the merges that this uses."""
    text = " ".join(arguments.text)
    if workspace.opened is None:  # an imported model has its own tokens
        tokens = [
            token.text for sequence in workspace.language_model().tokeniser.encode(text) for token in sequence
        ]
        return CommandOutput({"tokens": tokens, "merges": []}, " ".join(tokens), [])
    corpus = workspace.require_corpus(BPE.title)
    result = SubwordsQuery(corpus, text, BPE(merges=workspace.ngram.merges)).run()
    merges = result.subwords.merges
    rows = (
        (f"{index + 1}. {merges[index].left} + {merges[index].right}", merges[index].pair_count)
        for index in result.used_merges
    )
    data = {"tokens": list(result.tokens), "merges": [list(merge) for merge in merges]}
    output = f"{' '.join(result.tokens)}\n\n{format_rows(rows)}".rstrip()
    return CommandOutput(data, output, list(result.notes), result.iter_explanations())
