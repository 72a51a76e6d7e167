"""The `proposals` commands, which review slot proposals and intent proposals in a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from slotscout.cli.listed_revisions import ListedRevisions
from slotscout.cli.options import ROW_ID, json_option, open_project, print_json_items
from slotscout.cli.proposal_output import print_intent_proposal, print_slot_proposal

if TYPE_CHECKING:
    from slotscout.domain.jobs import Job

_proposal_argument = click.argument("proposal_id", metavar="ID", type=ROW_ID)
_revision_option = click.option(
    "--revision",
    type=click.IntRange(1),
    metavar="N",
    help="Fail if the proposal has changed since this revision. Default: the last one that was listed here.",
)


class _Review:
    """The proposal that a command decides, and the revision at which the admin saw it."""

    def __init__(self, proposal_id: int, revision: int | None) -> None:
        from slotscout.services.decisions import load_proposal_state

        self.project = open_project()
        self.state = load_proposal_state(self.project, proposal_id)
        self.listed_revisions = ListedRevisions(self.project.settings.home)
        self.revision = revision or self.listed_revisions.get_revision(proposal_id)

    def check_slot_proposal(self, action: str) -> None:
        if self.state.kind != "slot":
            raise click.UsageError(
                f"{action} applies only to slot proposals, and this is an intent proposal."
            )


@click.group("proposals", invoke_without_command=True)
@json_option
@click.option(
    "--kind",
    type=click.Choice(["slot", "intent"]),
    help="List only this kind. Default: both, and with --json the slot proposals.",
)
@click.option(
    "--count", default=10, show_default=True, type=click.IntRange(1), help="The maximum number of each kind."
)
@click.pass_context
def proposals_group(context: click.Context, as_json: bool, kind: str | None, count: int) -> None:
    """List the open slot and intent proposals, highest priority first, or review one."""
    if context.invoked_subcommand:
        return
    from slotscout.api.schemas.intent_proposals import IntentProposalResponse
    from slotscout.api.schemas.proposals import ProposalResponse
    from slotscout.services.intent_proposals import list_intent_proposals
    from slotscout.services.proposals import list_proposals

    if as_json and kind is None:
        kind = "slot"
    project = open_project()
    slot_proposals = [] if kind == "intent" else list_proposals(project, limit=count)
    intent_proposals = [] if kind == "slot" else list_intent_proposals(project, limit=count)
    ListedRevisions(project.settings.home).save_revisions(
        {proposal.id: proposal.revision for proposal in slot_proposals}
        | {proposal.id: proposal.revision for proposal in intent_proposals}
    )
    if as_json:
        print_json_items(
            [
                *map(ProposalResponse.from_proposal, slot_proposals),
                *map(IntentProposalResponse.from_proposal, intent_proposals),
            ]
        )
    elif slot_proposals or intent_proposals:
        for slot_proposal in slot_proposals:
            print_slot_proposal(slot_proposal)
        for intent_proposal in intent_proposals:
            print_intent_proposal(intent_proposal)
    else:
        click.echo("There are no open proposals. They appear after the worker has run discovery on traffic.")


@proposals_group.command("approve")
@_proposal_argument
@click.argument("name")
@click.option(
    "--exclude", "excluded_ids", multiple=True, type=ROW_ID, metavar="EXAMPLE", help="Exclude an example."
)
@click.option(
    "--edges",
    "corrections",
    multiple=True,
    type=(ROW_ID, int, int),
    metavar="EXAMPLE START END",
    help="Correct the boundaries of an example's span.",
)
@_revision_option
def approve_proposal(
    proposal_id: int,
    name: str,
    excluded_ids: Sequence[int],
    corrections: Sequence[tuple[int, int, int]],
    revision: int | None,
) -> None:
    """Approve a proposal as the slot type or intent NAME, which may already exist."""
    from slotscout.domain.validation import validate_name
    from slotscout.services.intent_review import approve_intent_proposal
    from slotscout.services.review import approve_with_corrections
    from slotscout.text.spans import Span

    error_message = validate_name(name)
    if error_message:
        raise click.BadParameter(error_message, param_hint="NAME")
    review = _Review(proposal_id, revision)
    if corrections:
        review.check_slot_proposal("--edges")
    if review.state.kind == "intent":
        result = approve_intent_proposal(review.project, proposal_id, name, excluded_ids, review.revision)
    else:
        spans = {example_id: Span(start, end) for example_id, start, end in corrections}
        result = approve_with_corrections(
            review.project, proposal_id, name, spans, excluded_ids, review.revision
        )
    _print_decision(f"Approved as {name}.", result.job)


@proposals_group.command("reject")
@_proposal_argument
@_revision_option
def reject_proposal(proposal_id: int, revision: int | None) -> None:
    """Reject a proposal whose spans are not slots, or whose utterances are out of scope."""
    from slotscout.services.intent_review import reject_intent_proposal
    from slotscout.services.review import reject_proposal as reject_slot_proposal

    review = _Review(proposal_id, revision)
    reject = reject_intent_proposal if review.state.kind == "intent" else reject_slot_proposal
    _print_decision("Rejected.", reject(review.project, proposal_id, review.revision).job)


@proposals_group.command("merge")
@_proposal_argument
@click.argument("target_id", metavar="INTO", type=ROW_ID)
@_revision_option
def merge_proposal(proposal_id: int, target_id: int, revision: int | None) -> None:
    """Move a slot proposal's spans to the proposal INTO."""
    from slotscout.services.review import merge_proposals

    review = _Review(proposal_id, revision)
    review.check_slot_proposal("A merge")
    merge_proposals(review.project, proposal_id, target_id, review.revision)
    review.listed_revisions.increment_revisions(target_id)
    click.echo(f"Merged into proposal {target_id}.")


@proposals_group.command("split")
@_proposal_argument
@click.argument("example_ids", metavar="EXAMPLES...", nargs=-1, required=True, type=ROW_ID)
@_revision_option
def split_proposal(proposal_id: int, example_ids: Sequence[int], revision: int | None) -> None:
    """Move a slot proposal's EXAMPLES, and other spans with the same values, to a new proposal."""
    from slotscout.services.review import split_proposal as split_slot_proposal

    review = _Review(proposal_id, revision)
    review.check_slot_proposal("A split")
    entry = split_slot_proposal(review.project, proposal_id, example_ids, review.revision)
    review.listed_revisions.increment_revisions(proposal_id)
    click.echo(f"Moved the examples to proposal {entry.target_id}.")


@proposals_group.command("undo")
@_proposal_argument
@click.option(
    "--revision", type=click.IntRange(1), metavar="N", help="Fail unless this revision was decided."
)
def undo_decision(proposal_id: int, revision: int | None) -> None:
    """Reopen an approved, rejected or merged proposal."""
    from slotscout.services import review_undo

    review = _Review(proposal_id, revision)
    # The listed revision is not sent, because no later listing could refresh that of a decided proposal.
    revision = revision or review.state.revision
    result = review_undo.undo_decision(review.project, review.state.kind, proposal_id, revision)
    review.listed_revisions.increment_revisions(proposal_id, review.state.merged_into_id)
    _print_decision(f"Reopened proposal {proposal_id}.", result.job)


def _print_decision(message: str, retrain_job: "Job | None") -> None:
    if retrain_job and retrain_job.status == "queued":
        message += f" A worker will retrain the model in job {retrain_job.id}."
    click.echo(message)
