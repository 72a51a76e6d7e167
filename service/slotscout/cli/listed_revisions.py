"""The revisions of the proposals that `slotscout proposals` has printed, which later commands send."""

import json
from collections.abc import Mapping
from pathlib import Path

import click

_FILE_NAME = "listed-proposals.json"
_MAX_PROPOSAL_COUNT = 1_000


class ListedRevisions:
    """A file in the home directory that has the last printed revision of each proposal."""

    def __init__(self, home: Path) -> None:
        self._path = home / _FILE_NAME

    def get_revision(self, proposal_id: int) -> int | None:
        """Return the last printed revision of a proposal, or None if it has not been printed."""
        return self._load_revisions().get(proposal_id)

    def save_revisions(self, revisions: Mapping[int, int]) -> None:
        """Add `revisions`, which are keyed by proposal id. The oldest proposals are dropped past the limit."""
        if not revisions:
            return
        items = sorted({**self._load_revisions(), **revisions}.items())[-_MAX_PROPOSAL_COUNT:]
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with click.open_file(self._path, "w", encoding="utf-8", atomic=True) as file:
                json.dump(dict(items), file)
        except OSError as error:
            click.echo(
                f"warning: {self._path} cannot be written ({error.strerror}). Pass --revision with each decision.",
                err=True,
            )

    def increment_revisions(self, *proposal_ids: int | None) -> None:
        """Account for this command's own change of proposals. A revision that was stale before stays stale."""
        revisions = self._load_revisions()
        self.save_revisions({key: revision + 1 for key, revision in revisions.items() if key in proposal_ids})

    def _load_revisions(self) -> dict[int, int]:
        try:
            return {int(key): int(revision) for key, revision in json.loads(self._path.read_bytes()).items()}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise click.ClickException(
                f"{self._path} cannot be read ({error}). Delete it, and list the proposals again."
            ) from None
