"""A bottom-up chart parser, and the notation of its rules.

A pattern is a sequence of elements such as `day OF? month|weak_month` or `first=date TO last=date`. `|` separates
alternative symbols, `?` marks an optional element, and `name=` overrides the element's name, which is otherwise its
first symbol. An uppercase symbol is a class of function words, and a lowercase symbol has a value.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, TypeVar

# A symbol, the index after its last token, and its value. It is a plain tuple because many are created.
Edge = tuple[str, int, Any]
# The edges that start at each token. A final empty list stands for the end of the text.
Chart = list[list[Edge]]
Action = Callable[..., Any]
ActionT = TypeVar("ActionT", bound=Action)

# This bounds the work per token, so parsing takes linear time.
MAX_EDGE_TOKENS = 24


class _Rule(NamedTuple):
    symbol: str
    pattern: str
    action: Action | None


class RuleSet(list[_Rule]):
    """The rules of one module."""

    def add(self, symbol: str, *patterns: str) -> Callable[[ActionT], ActionT]:
        """Return a decorator that makes a function compute the value of `symbol` from a match of `patterns`.

        The function gets the elements that are named like its parameters. It returns None to reject the match.
        """

        def register_action(action: ActionT) -> ActionT:
            self.extend(_Rule(symbol, pattern, action) for pattern in patterns)
            return action

        return register_action

    def alias(self, symbol: str, *patterns: str) -> None:
        """Make a match of `patterns` a `symbol`, with the value of its first lowercase element."""
        self.extend(_Rule(symbol, pattern, None) for pattern in patterns)


@dataclass(slots=True)
class _Node:
    """A node of the trie of all patterns."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    aliases: list[tuple[str, int]] = field(default_factory=list)
    """The symbol of each alias that ends here, and the index of the element that has its value."""
    actions: list[tuple[str, Action, list[tuple[str, int]]]] = field(default_factory=list)
    """The symbol and action of each other rule that ends here, and the index of each argument's element."""


class ChartParser:
    """Finds every match of its rules."""

    def __init__(self, rules: Iterable[_Rule]) -> None:
        self._root = _Node()
        for rule in rules:
            for elements in _expand_pattern(rule.pattern):
                self._insert_rule(rule, elements)

    def _insert_rule(self, rule: _Rule, elements: list[tuple[str, str]]) -> None:
        node = self._root
        for _, symbol in elements:
            node = node.children.get(symbol) or node.children.setdefault(symbol, _Node())
        if rule.action is None:
            value_indices = (index for index, (_, symbol) in enumerate(elements) if symbol.islower())
            node.aliases.append((rule.symbol, next(value_indices, 0)))
        else:
            code = rule.action.__code__
            parameters = code.co_varnames[: code.co_argcount]
            arguments = [(name, index) for index, (name, _) in enumerate(elements) if name in parameters]
            node.actions.append((rule.symbol, rule.action, arguments))

    def derive_symbols(self, symbols: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
        """Return the `symbols` of one phrase, and all that the rules with a single element derive from them."""
        edges: list[Edge] = []
        for symbol, value in symbols:
            self._add_edge((symbol, 0, value), edges)
        return [(symbol, value) for symbol, _, value in edges]

    def complete_edges(self, chart: Chart, start: int) -> None:
        """Add the edges that the rules derive at token `start`.

        Its edges must be results of `derive_symbols`, and the edges of the later tokens must be complete.
        """
        edges, first_nodes, max_end = chart[start], self._root.children, start + MAX_EDGE_TOKENS
        for symbol, end, value in edges:  # The loop also visits the edges that it appends.
            if chart[end] and symbol in first_nodes and first_nodes[symbol].children:
                self._extend_match(first_nodes[symbol], end, (value,), edges, chart, max_end)

    def _extend_match(
        self, node: _Node, end: int, values: tuple[Any, ...], edges: list[Edge], chart: Chart, max_end: int
    ) -> None:
        """Continue a match of `values` with each edge at token `end`, and add the results to `edges`."""
        children = node.children
        for symbol, next_end, value in chart[end]:
            if symbol in children and next_end <= max_end:
                child, next_values = children[symbol], (*values, value)
                if child.aliases or child.actions:
                    self._apply_rules(child, next_end, next_values, edges)
                if child.children and chart[next_end]:
                    self._extend_match(child, next_end, next_values, edges, chart, max_end)

    def _apply_rules(self, node: _Node, end: int, values: tuple[Any, ...], edges: list[Edge]) -> None:
        for symbol, index in node.aliases:
            self._add_edge((symbol, end, values[index]), edges)
        for symbol, action, arguments in node.actions:
            value = action(**{name: values[index] for name, index in arguments})
            if value is not None:
                self._add_edge((symbol, end, value), edges)

    def _add_edge(self, edge: Edge, edges: list[Edge]) -> None:
        if edge not in edges:
            edges.append(edge)
            symbol, end, value = edge
            if (node := self._root.children.get(symbol)) and (node.aliases or node.actions):
                self._apply_rules(node, end, (value,), edges)


def _expand_pattern(pattern: str) -> Iterator[list[tuple[str, str]]]:
    """Yield the `(name, symbol)` pairs of each symbol sequence that `pattern` matches."""
    choices: list[list[tuple[str, str] | None]] = []
    for element in pattern.split():
        name, _, alternatives = element.removesuffix("?").rpartition("=")
        symbols = alternatives.split("|")
        choices.append([(name or symbols[0], symbol) for symbol in symbols])
        if element.endswith("?"):
            choices[-1].append(None)
    for combination in product(*choices):
        yield [element for element in combination if element]
