"""The grammar of built-in values: numbers, amounts, dates, times, durations and contact details.

A text is split into `tokens`. The `vocabulary` of its language and `numerals` give each token its symbols, the
`rules` combine symbols in a `chart`, and `forms` selects the results that are values in their context.
A value has a list of candidates, and resolves only if that list has exactly one item.
"""
