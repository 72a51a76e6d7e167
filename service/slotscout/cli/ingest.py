"""The `ingest` command, which imports traffic from files."""

from pathlib import Path
from typing import Any

import click

from slotscout.cli.options import EXISTING_PATH, ROW_ID, open_checked_project, open_project


@click.command("ingest")
@click.argument("files", metavar="FILE...", nargs=-1, type=EXISTING_PATH)
@click.option("--text-column", metavar="NAME", help="The column or JSON key that holds the utterance.")
@click.option(
    "--conversation-column", metavar="NAME", help="The column or key that holds the conversation id."
)
@click.option("--sender-column", metavar="NAME", help="The column or key that tells the user from the bot.")
@click.option(
    "--user-sender",
    "user_senders",
    metavar="VALUE",
    multiple=True,
    help="A sender that is the user. Unknown senders are then skipped.",
)
@click.option(
    "--bot-sender",
    "bot_senders",
    metavar="VALUE",
    multiple=True,
    help="A sender that is the bot. Unknown senders are then users.",
)
@click.option(
    "--undo", "undo_id", metavar="ID", type=ROW_ID, help="Instead, erase what an earlier ingestion added."
)
def ingest_conversations(files: tuple[Path, ...], undo_id: int | None, **options: Any) -> None:
    """Store the user's turns of past conversations as traffic.

    A file has one utterance per line, or is CSV, TSV, xlsx, JSON Lines or Rasa's tracker events. The options are
    needed only if its column names or senders are ambiguous.
    """
    if undo_id is None:
        if not files:
            raise click.UsageError("Missing argument 'FILE...'.")
        _ingest_files(files, options)
    elif files or any(options.values()):
        raise click.UsageError("--undo takes no files and no other options.")
    else:
        _undo_ingestion(undo_id)


def _ingest_files(files: tuple[Path, ...], options: dict[str, Any]) -> None:
    from slotscout.data.conversations import LogOptions, LogReader
    from slotscout.services.ingestion import ingest_turns

    project = open_checked_project()
    reader = LogReader(files, LogOptions(**options), project.settings.max_text_characters)
    utterance_count = ingest_turns(project, reader.iter_turns, on_start=_print_undo_command)
    click.echo(
        f"Ingested {utterance_count:,} utterances. The next discovery will search them for new slot types and intents."
    )
    if reader.skip_counts:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in reader.skip_counts.most_common())
        click.echo(f"Skipped {reader.skip_counts.total():,} turns: {reasons}.")
    if reader.missing_id_count:
        click.echo(
            f"{reader.missing_id_count:,} utterances have no conversation id, so no erasure can reach them."
        )
    for warning in reader.warnings:
        click.echo(f"warning: {warning}", err=True)


def _print_undo_command(ingestion_id: int) -> None:
    click.echo(
        f"This is ingestion {ingestion_id}. To revert it, run `slotscout ingest --undo {ingestion_id}`."
    )


def _undo_ingestion(ingestion_id: int) -> None:
    from slotscout.services.erasure import undo_ingestion

    erased_count = undo_ingestion(open_project(), ingestion_id)
    click.echo(
        f"Reverted ingestion {ingestion_id}, and erased the {erased_count:,} utterances that only it had added."
    )
