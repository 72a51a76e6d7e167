"""Demonstrates training, discovery, review and retraining with a real service and worker."""

import json
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from slotscout import Client
from slotscout.client.proposals import ProposalExample
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.parses import Parse
from slotscout.services.project import Project
from slotscout.settings import Settings, load_settings
from slotscout_training.demo.restaurant import (
    generate_out_of_scope_traffic,
    generate_traffic,
    generate_training_examples,
)
from slotscout_training.jobs.commit import commit_result
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import Review, SimulatedAdmin
from slotscout_training.progress import show_progress_bar

# "high chair" is a value of `seating`, a slot type that the first model has not been trained on.
DEMO_UTTERANCE = "a table for two with a high chair"
# It has no intent for this question either, which is not in the traffic word for word.
NOVEL_INTENT_UTTERANCE = "is there somewhere to park the car"

_MAX_REVIEWED_PROPOSALS = 6
_MAX_PRINTED_EXAMPLES = 3


def run_walkthrough(port: int) -> None:
    """Run the demo in a temporary directory, then keep serving on `port` until interrupted."""
    find_free_port(port)  # Fail before training if the port is in use.
    # Exit through an exception on SIGTERM, so that the temporary directory is removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    examples = generate_training_examples()
    traffic = [*generate_traffic(), *generate_out_of_scope_traffic()]
    with TemporaryDirectory(prefix="slotscout-demo-") as directory:
        home = Path(directory)
        _print_heading(f"1. Training a restaurant bot on {len(examples)} examples")
        _train_first_model(home, examples)

        with run_local_service(home, port) as client:
            _print_heading("2. Users ask for things that the bot has no slot type and no intent for")
            _print_parses(client)

            _print_heading(f"3. {len(traffic)} utterances arrive, and the worker runs discovery on them")
            client.parse_texts([example.text for example in traffic])
            click.echo(f"   {client.run_job('discover')}")

            _print_heading("4. A simulated admin reviews the proposals")
            _review_proposals(client, traffic)

            _print_heading("5. The worker retrains on the approvals, and the service loads the new model")
            with show_progress_bar() as progress:
                result = client.run_job("retrain", progress)
            click.echo(f"   {result}")

            _print_heading("6. The same utterances again")
            _print_parses(client)

            _print_usage(client)
            _wait_for_interrupt()


def _train_first_model(home: Path, examples: Sequence[Example]) -> None:
    # Importing torch takes seconds, so it happens after the first heading has been printed.
    from slotscout_training.jobs.train import run_train_job

    # `model_construct` ignores the environment, which may point to the user's own database.
    project = Project.open(Settings.model_construct(home=home, device=load_settings().device))
    training_data = TrainingData(examples, validation=())
    with show_progress_bar() as progress:
        commit_callback = run_train_job(project, training_data, encoder=None, seed=0, progress=progress)
    click.echo(f"   {commit_result(project.database, commit_callback)}")
    project.database.close()


def _review_proposals(client: Client, traffic: Sequence[Example]) -> None:
    admin = SimulatedAdmin(client, traffic)
    proposals = client.list_proposals()
    for proposal in proposals[:_MAX_REVIEWED_PROPOSALS]:
        click.echo(f"   Proposal {proposal.id}, {proposal.size} spans")
        for example in proposal.examples[:_MAX_PRINTED_EXAMPLES]:
            click.echo(f"     {_highlight_span(example)}")
        _print_review(admin.review_proposal(proposal))
    for intent_proposal in client.list_intent_proposals()[:_MAX_REVIEWED_PROPOSALS]:
        name, size = intent_proposal.suggested_name, intent_proposal.size
        click.echo(f"   Intent proposal {intent_proposal.id}, {name}, {size} utterances")
        for intent_example in intent_proposal.examples[:_MAX_PRINTED_EXAMPLES]:
            click.echo(f"     {intent_example.text}")
        _print_review(admin.review_intent_proposal(intent_proposal))


def _print_review(review: Review) -> None:
    decision = f"{review.action} as {review.name}" if review.name else review.action
    click.secho(f"     -> {decision}", fg="green")


def _print_parses(client: Client) -> None:
    for parse in client.parse_texts([DEMO_UTTERANCE, NOVEL_INTENT_UTTERANCE], log=False):
        _print_parse(parse)


def _print_parse(parse: Parse) -> None:
    click.echo(f'   "{parse.text}" (model version {parse.model_version})')
    if parse.out_of_scope:
        click.secho("     out of scope", fg="yellow")
    else:
        click.echo(f"     intent      {parse.intent.name}")
    for entity in parse.entities:
        click.echo(f"     slot        {entity.entity} = {entity.value}")
    for novel_slot in parse.novel_slots:
        click.secho(f"     novel slot  {novel_slot.value}", fg="yellow")


def _print_usage(client: Client) -> None:
    url = str(client.http.base_url).rstrip("/")
    body = json.dumps({"text": "can I get a vegan lasagne at 7 pm"})
    _print_heading(f"The service is running at {url}. Ctrl-C stops it and removes the demo's data.")
    click.echo(f"   curl {url}/parse -H 'Content-Type: application/json' -d '{body}'")
    click.echo(f"   curl {url}/admin/models -H 'Authorization: Bearer {client.admin_token}'")
    click.echo(f"   The console: {url}/console/sign-in#token={client.admin_token}")
    click.echo(f"   Every route is described at {url}/docs")


def _wait_for_interrupt() -> None:
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)


def _highlight_span(example: ProposalExample) -> str:
    text, start, end = example.text, example.start, example.end
    highlighted_value = click.style(f"[{text[start:end]}]", fg="yellow")
    return f"{text[:start]}{highlighted_value}{text[end:]}"


def _print_heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)
