"""The general span tagger, which finds and types slot values in the traffic of any bot.

It is trained once, on public datasets and a catalog of slot types, by `python -m slotscout_training.tagger_training`.
Only the worker runs it.
"""
