"""Suggests a name for a cluster from the terms that are common in it and rare elsewhere.

An approved name is part of immutable bundles and of clients' programs, so it must not contain personal data.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key
from itertools import count, product
from string import ascii_lowercase

import regex

from slotscout_training.discovery.intents.naming_words import SMALL_TALK_WORDS, STOP_WORDS, VALUE_WORDS
from slotscout_training.discovery.intents.terms import Terms, is_unspaced

_DEFAULT_NAME = "new_intent"
_MAX_TERM_LENGTH = 20
# A term of a name occurs in this many distinct utterances of the cluster, and in this fraction of them.
_MIN_UTTERANCE_COUNT = 3
_MIN_UTTERANCE_RATIO = 0.15
# A term is not used if it is in slot values this many times per other occurrence, in the cluster or overall.
_MAX_CLUSTER_VALUE_RATIO = 0.1
_MAX_OVERALL_VALUE_RATIO = 0.5
# A language capitalizes its nouns if the labeled examples capitalize more than this fraction of their terms.
_MAX_CAPITALIZED_RATIO = 0.1
# The second and the third term of a name occur in this fraction of the utterances with the earlier terms.
_MIN_COOCCURRENCE_RATIOS = (0.2, 0.5)
# Terms with a common prefix of this length are inflections of one word.
_STEM_LENGTH = 5

# Words that stay with the verb before them, as in "top up" and "thank you".
_PARTICLES = ("up", "down", "on", "off", "out", "you")
_NEGATION = "not"
_NEGATION_PATTERN = regex.compile(r"\w+n't|cannot|(?:ca|wo|do|did|does|is|has|have|was)nt")
# Hiragana alone is nearly always a particle or an inflection.
_HIRAGANA_PATTERN = regex.compile(r"\p{Hiragana}+")


class IntentNamer:
    """Suggests names that differ from each other and from `existing_intents`."""

    def __init__(
        self,
        candidate_terms: Sequence[Terms],
        example_terms: Sequence[Terms],
        existing_intents: Iterable[str],
    ) -> None:
        capitalized_count = sum(len(terms.capitalized_terms) for terms in example_terms)
        term_count = sum(len(terms.request_terms) for terms in example_terms)
        self._capitalizes_nouns = capitalized_count > _MAX_CAPITALIZED_RATIO * term_count
        all_terms = [*candidate_terms, *example_terms]
        self._utterance_count = len(all_terms)
        self._utterance_counts = Counter(term for terms in all_terms for term in self._list_terms(terms))
        self._value_counts = _count_value_terms(all_terms)
        self._used_term_sets = {
            frozenset(regex.split(r"[\W_]+", name.casefold())) for name in existing_intents
        }

    def suggest_name(self, member_terms: Sequence[Terms]) -> str:
        """Return an unused snake_case name for the cluster whose distinct utterances have `member_terms`."""
        utterances = [self._list_terms(terms) for terms in member_terms]
        ranked_terms = self._rank_terms(utterances, _count_value_terms(member_terms))
        name_terms = next(
            terms
            for terms in _iter_names(ranked_terms, utterances)
            if frozenset(terms) not in self._used_term_sets
        )
        self._used_term_sets.add(frozenset(name_terms))
        return "_".join(name_terms)

    def _list_terms(self, terms: Terms) -> list[str]:
        """Return the distinct request terms in text order, without proper names and without contractions."""
        proper_names = () if self._capitalizes_nouns else terms.capitalized_terms
        common_terms = (_expand_contraction(term) for term in terms.request_terms if term not in proper_names)
        return list(dict.fromkeys(common_terms))

    def _rank_terms(self, utterances: Sequence[Sequence[str]], value_counts: Counter[str]) -> list[str]:
        """Return the terms that a name may use, the most characteristic first."""
        min_count = max(_MIN_UTTERANCE_COUNT, _MIN_UTTERANCE_RATIO * len(utterances))
        other_utterance_count = self._utterance_count - len(utterances)
        scores = {}
        for term, term_count in Counter(term for terms in utterances for term in terms).items():
            is_value = (
                term in VALUE_WORDS
                or value_counts[term] > _MAX_CLUSTER_VALUE_RATIO * term_count
                or self._value_counts[term] > _MAX_OVERALL_VALUE_RATIO * self._utterance_counts[term]
            )
            if term_count < min_count or is_value or len(term) > _MAX_TERM_LENGTH:
                continue
            ratio = term_count / len(utterances)
            other_ratio = (self._utterance_counts[term] - term_count) / (other_utterance_count + 1)
            # The length factor prefers a whole word to its n-grams, and a content word to a function word.
            scores[term] = ratio * math.log1p(ratio / (other_ratio + 0.01)) * len(term) ** 0.25
        return sorted(scores, key=scores.__getitem__, reverse=True)


def _count_value_terms(utterance_terms: Iterable[Terms]) -> Counter[str]:
    return Counter(term for terms in utterance_terms for term in set(terms.value_terms))


def _expand_contraction(term: str) -> str:
    """Return "not" for a negated auxiliary verb, and otherwise the longest part between apostrophes."""
    if term.endswith(("nt", "n't", "not")) and _NEGATION_PATTERN.fullmatch(term):
        return _NEGATION
    return max(term.split("'"), key=len) if "'" in term else term


def _iter_names(ranked_terms: Sequence[str], utterances: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """Yield the terms of possible names, the best name first, without end."""
    usable_terms = [term for term in ranked_terms if _is_content_term(term)]
    if ranked_terms and ranked_terms[0] in SMALL_TALK_WORDS:
        selected_terms = [ranked_terms[0]]
    elif usable_terms:
        selected_terms = _select_terms(usable_terms, utterances)
    else:
        # Several stop words can be a name, as in "how are you", but one cannot.
        selected_terms = _select_terms([term for term in ranked_terms if len(term) > 1], utterances)
        selected_terms = selected_terms if len(selected_terms) > 1 else []
    best_name = _compose_name(selected_terms, ranked_terms, utterances) or _DEFAULT_NAME.split("_")
    yield best_name
    for term in usable_terms:
        if not _is_redundant(term, best_name):
            yield _compose_name([*selected_terms, term], ranked_terms, utterances)
    # A name has no digits, so that it cannot be mistaken for one that contains a number from the traffic.
    for suffix_length in count(1):
        for letters in product(ascii_lowercase[1:], repeat=suffix_length):
            yield [*best_name, "".join(letters)]


def _is_content_term(term: str) -> bool:
    if is_unspaced(term):
        return not _HIRAGANA_PATTERN.fullmatch(term)
    return len(term) > 1 and term not in STOP_WORDS


def _select_terms(ranked_terms: Sequence[str], utterances: Sequence[Sequence[str]]) -> list[str]:
    """Return the first of `ranked_terms`, and the next ones that often occur together with all earlier ones."""
    selected_terms = list(ranked_terms[:1])
    for min_ratio in _MIN_COOCCURRENCE_RATIOS:
        contexts = [terms for terms in utterances if set(selected_terms).issubset(terms)]
        term_counts = Counter(term for terms in contexts for term in terms)
        min_count = max(_MIN_UTTERANCE_COUNT, min_ratio * len(contexts))
        for term in ranked_terms:
            if term_counts[term] >= min_count and not _is_redundant(term, selected_terms):
                selected_terms.append(term)
                break
    return selected_terms


def _is_redundant(term: str, selected_terms: Iterable[str]) -> bool:
    """Return whether `term` is an inflection of a selected word, or overlaps a selected n-gram."""
    if is_unspaced(term):
        return any(set(term) & set(other) for other in selected_terms)
    return any(
        term.startswith(other[:_STEM_LENGTH]) or other.startswith(term[:_STEM_LENGTH])
        for other in selected_terms
    )


def _compose_name(
    selected_terms: Sequence[str], ranked_terms: Sequence[str], utterances: Sequence[Sequence[str]]
) -> list[str]:
    """Order `selected_terms` as most utterances do, and add their usual particles and negation."""

    def compare_positions(first: str, second: str) -> int:
        shared_utterances = (terms for terms in utterances if first in terms and second in terms)
        return sum(1 if terms.index(first) > terms.index(second) else -1 for terms in shared_utterances)

    name_terms = []
    for term in sorted(selected_terms, key=cmp_to_key(compare_positions)):
        contexts = [(terms, terms.index(term)) for terms in utterances if term in terms]
        previous_counts = Counter(word for terms, index in contexts for word in terms[:index][-2:])
        next_counts = Counter(word for terms, index in contexts for word in terms[index + 1 :][:1])
        if _NEGATION in ranked_terms and 3 * previous_counts[_NEGATION] > len(contexts):
            name_terms.append(_NEGATION)
        name_terms.append(term)
        name_terms += [
            word for word in _PARTICLES if word in ranked_terms and 2 * next_counts[word] > len(contexts)
        ]
    return list(dict.fromkeys(name_terms))
