"""The words of each language, by the symbol that the rules know them as.

To add a language, copy the module of a similar one, translate its words, and add it to `grammar.LANGUAGES`.
`english.py` explains each symbol.
"""
