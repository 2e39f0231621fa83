"""The explained counts from which smoothers build their formulas."""

import math
from dataclasses import dataclass, replace

import numpy as np

from embexplorer.core.explanation import Evidence, Explanation, Supplement
from embexplorer.core.messages import Message
from embexplorer.language.ngram.statistics import OrderStatistics
from embexplorer.language.trie import ABSENT
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

TOKEN_COUNT_NOTE = Message("All tokens, with each sentence's </s>.")


@dataclass(frozen=True)
class NGramTerms:
    """The terms of a smoothing formula for one n-gram hw."""

    tokeniser: VocabularyTokeniser
    statistics: OrderStatistics
    ids: np.ndarray  # (order,): the tokens of hw
    context: int  # the node of h
    node: int  # the node of hw, or ABSENT
    lower_order: Explanation  # q(w)

    @property
    def context_text(self) -> str:
        """The tokens of h, or a dot for the empty context."""
        return " ".join(self.tokeniser.get_spellings(self.ids[:-1])) or "·"

    @property
    def ngram_count(self) -> Explanation:
        """c(hw), or Kneser-Ney's adjusted count a(hw)."""
        ngram = " ".join(self.tokeniser.get_spellings(self.ids))
        raw_count = Explanation(
            f"c({ngram})",
            self._get_node_count(self.statistics.level.counts),
            note=Message("Times seen."),
            evidence=build_evidence(self.tokeniser, self.ids),
        )
        if not self._is_adjusted:
            return raw_count
        return Explanation(
            f"a({ngram})",
            self._get_node_count(self.statistics.counts),
            note=Message("The number of distinct tokens seen just before “{ngram}”.", ngram=ngram),
            supplements=(Supplement(Message("Raw count"), (raw_count,)),),
        )

    @property
    def context_total(self) -> Explanation:
        """c(h), or Kneser-Ney's a(h)."""
        total = int(self.statistics.totals[self.context])
        context = self.context_text
        if not self._is_adjusted:
            note = Message("Times the context was seen.") if self._has_context else TOKEN_COUNT_NOTE
            return Explanation(
                f"c({context})", total, note=note, evidence=build_evidence(self.tokeniser, self.ids[:-1])
            )
        if self._has_context:
            note = Message("The sum of a over the words seen after “{context}”.", context=context)
        else:
            note = Message("The sum of a over the words seen anywhere.")
        return Explanation(f"a({context})", total, note=note)

    @property
    def type_count(self) -> Explanation:
        """T(h)."""
        if self._has_context:
            note = Message("Distinct words seen after “{context}”.", context=self.context_text)
        else:
            note = Message("Distinct words seen anywhere.")
        return Explanation(
            f"T({self.context_text})", int(self.statistics.type_counts[self.context]), note=note
        )

    @property
    def vocabulary_size(self) -> Explanation:
        """|V|."""
        return explain_vocabulary_size(self.tokeniser)

    def explain_types_with_count(self, count: int) -> Explanation:
        """Explain N_r(h), the number of words after h whose count is r = `count`."""
        context = self.context_text
        if self._has_context:
            note = Message("Words seen after “{context}” whose count is {r}.", context=context, r=count)
        else:
            note = Message("Words seen anywhere whose count is {r}.", r=count)
        type_count = int(np.count_nonzero(self.statistics.get_child_counts(self.context) == count))
        return Explanation(f"N{count}({context})", type_count, note=note)

    def explain_types_with_min_count(self, min_count: int) -> Explanation:
        """Explain N_r+(h), the number of words after h whose count is at least r = `min_count`."""
        context = self.context_text
        if self._has_context:
            note = Message(
                "Words seen after “{context}” whose count is {r} or more.", context=context, r=min_count
            )
        else:
            note = Message("Words seen anywhere whose count is {r} or more.", r=min_count)
        type_count = int(np.count_nonzero(self.statistics.get_child_counts(self.context) >= min_count))
        return Explanation(f"N{min_count}+({context})", type_count, note=note)

    @property
    def _has_context(self) -> bool:
        return len(self.ids) > 1

    @property
    def _is_adjusted(self) -> bool:
        """Whether the count is adjusted. An n-gram that begins with <s> keeps its raw count."""
        return self.statistics.is_adjusted and self.ids[0] != self.tokeniser.start_id

    def _get_node_count(self, counts: np.ndarray) -> int:
        return 0 if self.node == ABSENT else int(counts[self.node])


def build_evidence(tokeniser: VocabularyTokeniser, ids: np.ndarray) -> Evidence | None:
    """Return the passage query for `ids`, or None if they have no word or include <unk>."""
    word_ids = ids[ids < tokeniser.end_id]
    if not len(word_ids) or tokeniser.unknown_id in word_ids:
        return None
    return replace(
        tokeniser.create_evidence(word_ids),
        at_sentence_start=bool(ids[0] == tokeniser.start_id),
        at_sentence_end=bool(ids[-1] == tokeniser.end_id),
    )


def explain_unseen_counts(tokeniser: VocabularyTokeniser, ids: np.ndarray) -> tuple[Explanation, ...]:
    """Return c(hw) and c(h), both 0, for the n-gram `ids` whose context was never seen."""
    return tuple(
        Explanation(
            f"c({' '.join(tokeniser.get_spellings(ngram))})",
            0,
            note=Message("Times seen."),
            evidence=build_evidence(tokeniser, ngram),
        )
        for ngram in (ids, ids[:-1])
    )


def build_formula(formula: str, *parts: Explanation, note: Message) -> Explanation:
    """Return an explanation of `formula` over `parts`, whose label and value the model sets afterwards."""
    return Explanation("", math.nan, formula, parts, note)


def explain_count_of_counts(statistics: OrderStatistics, count: int) -> Explanation:
    """Explain n_r, the number of distinct n-grams in `statistics` whose count is r = `count`."""
    if statistics.is_adjusted:
        note = Message("Distinct {order}-grams whose adjusted count is {r}.", order=statistics.order, r=count)
    else:
        note = Message("Distinct {order}-grams whose count is {r}.", order=statistics.order, r=count)
    return Explanation(f"n{count}", statistics.counts_of_counts[count], note=note)


def explain_vocabulary_size(tokeniser: VocabularyTokeniser) -> Explanation:
    """Explain |V|, the number of tokens that a model with `tokeniser` predicts."""
    return Explanation("|V|", tokeniser.size, note=Message("The vocabulary, with </s> and <unk>."))
