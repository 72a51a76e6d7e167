"""The `slotscout` command group."""

from importlib.metadata import entry_points
from typing import Any

import click

from slotscout.cli import backup, data, evaluate, ingest, models, parse, proposals, serve
from slotscout.errors import SlotscoutError
from slotscout.system.logging import configure_logging
from slotscout.system.processes import exit_with_parent

_COMMANDS = (
    serve.run_service,
    parse.parse_text,
    evaluate.evaluate_files,
    ingest.ingest_conversations,
    data.data_group,
    proposals.proposals_group,
    models.models_group,
    backup.create_backup,
    backup.restore_backup,
    backup.apply_erasures,
)


class _ErrorHandlingGroup(click.Group):
    """Reports a `SlotscoutError` as a message and exit status 1, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SlotscoutError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_ErrorHandlingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="slotscout")
def main() -> None:
    """Intents, slots and novel slots for task-oriented dialogue. Start with `slotscout demo`."""
    configure_logging()
    exit_with_parent()


for command in _COMMANDS:
    main.add_command(command)

# The service never imports the training package, which registers its commands as entry points.
for entry_point in entry_points(group="slotscout.commands"):
    main.add_command(entry_point.load())
