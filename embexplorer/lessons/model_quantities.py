"""The quantities of the views of subwords, of a transformer's inside, and of models side by side."""

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.subwords.bpe import BPE
from embexplorer.language.transformer.trace import TokenTrace, list_tokens, trace_token
from embexplorer.lessons.validation import require_key
from embexplorer.queries.bits_per_character import BitsPerCharacterQuery
from embexplorer.queries.diagrams.inside import InsideQuery
from embexplorer.queries.subwords import SubwordsQuery, SubwordsResult
from embexplorer.workspace.workspace import Workspace


def split_into_subwords(workspace: Workspace, text: str) -> SubwordsResult:
    """Split `text` with the corpus's merges, up to the view's merge step."""
    corpus = workspace.require_corpus(BPE.title)
    settings = BPE(merges=workspace.ngram.merges)
    return SubwordsQuery(corpus, text, settings, workspace.view.sentence.merge_step).run()


def count_model_tokens(workspace: Workspace, text: str) -> int:
    """Return the number of tokens of `text` under the selected language model."""
    return len(workspace.language_model().tokeniser.encode_prefix(text))


def trace_selected_token(workspace: Workspace, other_text: str = "") -> TokenTrace:
    """Trace the view's selected token, or its last occurrence in `other_text` if that is given."""
    query = InsideQuery.from_workspace(workspace)
    tokens = list_tokens(query.model, query.text)
    if query.position is None or query.position >= len(tokens):
        raise UserError(Message("The view needs the “position” of a token of its sentence."))
    if not other_text:
        return trace_token(query.model, query.text, query.position)
    spellings = [token.text for token in list_tokens(query.model, other_text)]
    return trace_token(query.model, other_text, _find_last_index(spellings, tokens[query.position].text))


def explain_attention(workspace: Workspace, token: str) -> Explanation:
    """Explain the selected token's attention to `token`: in the view's head, or the mean of its layer."""
    trace = trace_selected_token(workspace)
    options = workspace.view.sentence
    layer_count, head_count, _ = trace.weights.shape
    if options.layer > layer_count or (options.head or 1) > head_count:
        raise UserError(
            Message("The model has {layers} layers of {heads} heads.", layers=layer_count, heads=head_count)
        )
    key_index = _find_last_index(list(trace.tokens), token)
    if options.head is None:
        return trace.explain_mean_weight(options.layer - 1, key_index)
    return trace.explain_weight(options.layer - 1, options.head - 1, key_index)


def explain_bits(workspace: Workspace, model_id: str) -> Explanation:
    """Explain the bits per character of the view's sentence under the model `model_id`."""
    title = workspace.get_language_model_inputs(model_id).build_model().title
    # All models are scored together, because the text omits what any of them ignores.
    costs = BitsPerCharacterQuery.from_workspace(workspace).run().costs
    return next(cost for cost in costs if cost.title == title).explain()


def _find_last_index(tokens: list[str], token: str) -> int:
    return require_key({spelling: index for index, spelling in enumerate(tokens)}, token)
