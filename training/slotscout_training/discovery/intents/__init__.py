"""Intent discovery: turns out-of-scope and low-confidence utterances into intent proposal drafts.

`proposals.propose_intents` is the entry point. It uses these stages:

1. `terms` splits each utterance into the terms that are not part of a slot value.
2. `features` combines the terms with the sentence embeddings, and `clustering` clusters the result.
3. `gibberish` finds the clusters that are not language.
4. `matching` finds the clusters that are an existing intent, and `naming` suggests a name for each.
"""
