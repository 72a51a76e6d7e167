"""Printing of proposals in a terminal."""

import re
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from slotscout.domain.intent_proposals import IntentProposal
    from slotscout.domain.proposals import Proposal, ProposalSpan

# C0 and C1 control characters, and the Unicode controls that reorder bidirectional text.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_slot_proposal(proposal: "Proposal") -> None:
    details = f"{proposal.span_count:,} spans"
    if proposal.nearest_type:
        relation = "new values of" if proposal.known_type else "near"
        details += f", {relation} {proposal.nearest_type}"
    _print_heading(f"Proposal {proposal.id}: {proposal.suggested_name} ({details})", proposal.revision)
    values = ", ".join(value.text for value in proposal.top_values)
    click.echo(f"  values: {_sanitize_text(values)}")
    for example in proposal.examples:
        click.echo(f"  {example.id:7}  {_highlight_span(example)}  {example.start}:{example.end}")
    click.echo()


def print_intent_proposal(proposal: "IntentProposal") -> None:
    details = f"{proposal.utterance_count:,} utterances, said {proposal.occurrence_count:,} times"
    if proposal.existing_intent:
        details += f", new wording of {proposal.existing_intent}"
    _print_heading(f"Intent proposal {proposal.id}: {proposal.suggested_name} ({details})", proposal.revision)
    for example in proposal.examples:
        click.echo(f"  {example.utterance_id:7}  {_sanitize_text(example.text)}")
    click.echo()


def _print_heading(heading: str, revision: int) -> None:
    click.echo(f"{click.style(_sanitize_text(heading), bold=True)}  revision {revision}")


def _highlight_span(span: "ProposalSpan") -> str:
    """Return the span's utterance, with the span in brackets and in color."""
    text = _sanitize_text(span.text)
    highlighted_value = click.style(f"[{span.get_text(text)}]", fg="yellow")
    return f"{text[: span.start]}{highlighted_value}{text[span.end :]}"


def _sanitize_text(text: str) -> str:
    """Replace each control character with a space, so that untrusted text cannot control the terminal."""
    return _CONTROL_CHARACTER.sub(" ", text)
