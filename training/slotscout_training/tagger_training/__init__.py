"""Trains the span tagger on public datasets and on a catalog of slot types that a language model wrote."""
