"""Slot type discovery: turns traffic into proposal drafts.

The stages run in this order:

1. `candidates` finds the spans that may be values, and `analysis` adds their hidden states.
2. `span_table` collects them for all the traffic, and `embeddings` maps them to vectors.
3. `confidence` estimates which are values of a new type, and `decided_types` which the admin's decisions cover.
4. `clustering` groups the rest, `naming` names the groups, and `proposals` ranks them.
5. `tsne` lays them out for the console.
"""
