"""The HTTP client."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self, TypeVar
from zoneinfo import ZoneInfo

import httpx

from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.health import ReadinessResponse
from slotscout.api.schemas.jobs import JobResponse
from slotscout.api.schemas.models import ModelVersionResponse
from slotscout.api.schemas.parsing import BatchParseResponse
from slotscout.client.proposals import IntentProposal, Proposal
from slotscout.client.responses import decode_response
from slotscout.domain.jobs import JobKind
from slotscout.domain.parses import DateDirection, Parse
from slotscout.errors import SlotscoutError, UnavailableError
from slotscout.system.polling import wait_until
from slotscout.text.spans import Span

T = TypeVar("T")

# Receives a job's stage, and the completed fraction of its work.
JobProgressCallback = Callable[[str, float], None]

# Both are within the service's default limits. A character takes at most 12 bytes of JSON.
_MAX_BATCH_TEXTS = 500
_MAX_BATCH_CHARACTERS = 150_000
_RELOAD_TIMEOUT_S = 60


class Client:
    """Calls a running service. It keeps its connections open, and is safe to share among threads.

    Every method raises a `SlotscoutError` with the service's code and message if the request fails.
    """

    def __init__(
        self,
        url: str,
        *,
        parse_token: str | None = None,
        admin_token: str | None = None,
        timeout_s: float = 60,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """`transport` configures TLS and retries. With one, the environment's proxy variables are ignored."""
        self.http = httpx.Client(base_url=url, timeout=timeout_s, transport=transport)
        self.parse_token = parse_token
        self.admin_token = admin_token

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.close()

    def parse_text(
        self,
        text: str,
        *,
        requested_slots: Sequence[str] = (),
        reference_time: datetime | None = None,
        date_direction: DateDirection | None = None,
        conversation_id: str | None = None,
        log: bool = True,
    ) -> Parse:
        """Parse `text`. The options are the fields of `POST /parse`."""
        options = _encode_parse_options(requested_slots, reference_time, date_direction, conversation_id, log)
        return self._request(Parse, "POST", "/parse", {"text": text, **options})

    def parse_texts(
        self,
        texts: Iterable[str],
        *,
        requested_slots: Sequence[str] = (),
        reference_time: datetime | None = None,
        date_direction: DateDirection | None = None,
        conversation_id: str | None = None,
        log: bool = True,
    ) -> list[Parse]:
        """Parse any number of texts with the same options, in as many batch requests as they need."""
        if isinstance(texts, str):
            raise TypeError("`texts` is a string. Pass a list, or call `parse_text`.")
        options = _encode_parse_options(requested_slots, reference_time, date_direction, conversation_id, log)
        parses = []
        for batch in _iter_batches(texts):
            parses += self._request(
                BatchParseResponse, "POST", "/parse/batch", {"texts": batch, **options}
            ).results
        return parses

    def get_model_version(self) -> int:
        """Return the model version that the service has loaded."""
        return self._request(ReadinessResponse, "GET", "/readyz").model_version

    def list_models(self) -> list[ModelVersionResponse]:
        """Return every model version, newest first."""
        return self._request(ListResponse[ModelVersionResponse], "GET", "/admin/models").items

    def activate_model(self, version: int) -> ModelVersionResponse:
        return self._request(ModelVersionResponse, "POST", f"/admin/models/{version}/activate")

    def list_proposals(self) -> list[Proposal]:
        """Return the open slot type proposals, the most useful first."""
        return self._request(ListResponse[Proposal], "GET", "/admin/proposals").items

    def list_intent_proposals(self) -> list[IntentProposal]:
        """Return the open intent proposals, the most useful first."""
        return self._request(ListResponse[IntentProposal], "GET", "/admin/intent-proposals").items

    def approve_proposal(
        self,
        proposal: Proposal | IntentProposal,
        name: str,
        *,
        exclude: Collection[int] = (),
        spans: Mapping[int, Span] | None = None,
    ) -> None:
        """Approve `proposal` as the new or existing slot type or intent `name`, and so schedule a retrain.

        `exclude` has the ids of the examples that do not belong to it. For a slot type, `spans` has the examples
        to confirm, by id, with their correct offsets. Default: all that are not excluded.
        """
        body: dict[str, object] = {"name": name, "exclude": list(exclude)}
        if spans is not None:
            body["examples"] = [
                {"id": example_id, "start": span.start, "end": span.end} for example_id, span in spans.items()
            ]
        self._send_decision(proposal, "approve", body)

    def reject_proposal(self, proposal: Proposal | IntentProposal) -> None:
        self._send_decision(proposal, "reject", {})

    def undo_decision(self, proposal: Proposal | IntentProposal) -> None:
        """Reopen a proposal that was approved or rejected."""
        self.request_json("POST", f"{_get_proposal_path(proposal)}/undo")

    def start_job(self, kind: JobKind) -> JobResponse:
        return self._request(JobResponse, "POST", "/admin/jobs", {"kind": kind})

    def get_job(self, job_id: int) -> JobResponse:
        return self._request(JobResponse, "GET", f"/admin/jobs/{job_id}")

    def run_job(
        self, kind: JobKind, progress: JobProgressCallback | None = None, *, timeout_s: float = math.inf
    ) -> str:
        """Start a job of `kind`, and wait for it as `wait_for_job` does."""
        return self.wait_for_job(self.start_job(kind), progress, timeout_s=timeout_s)

    def wait_for_job(
        self, job: JobResponse, progress: JobProgressCallback | None = None, *, timeout_s: float = math.inf
    ) -> str:
        """Wait until a worker has finished `job` and the service has loaded the active model version.

        Returns the job's result message. Raises `SlotscoutError` if it failed, or has not ended after `timeout_s`.
        """

        def poll_job() -> bool:
            nonlocal job
            job = self.get_job(job.id)
            is_finished = job.status in ("succeeded", "failed")
            if progress and not is_finished:
                progress(job.stage or "starting", job.progress)
            return is_finished

        wait_until(poll_job, timeout_s, f"No worker finished the {job.kind} job")
        if job.status == "failed":
            raise SlotscoutError("job_failed", f"The {job.kind} job failed. {job.error}")
        wait_until(
            self._is_active_model_loaded, _RELOAD_TIMEOUT_S, "The service did not load the active model"
        )
        return job.result or ""

    def request_json(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        """Call any route, and return the decoded JSON of its response."""
        return self._request(object, method, path, body)

    def _is_active_model_loaded(self) -> bool:
        active_versions = [model.version for model in self.list_models() if model.active]
        return not active_versions or self.get_model_version() in active_versions

    def _send_decision(
        self, proposal: Proposal | IntentProposal, action: str, body: Mapping[str, object]
    ) -> None:
        body = {**body, "revision": proposal.revision}
        self.request_json("POST", f"{_get_proposal_path(proposal)}/{action}", body)

    def _request(
        self, result_type: type[T], method: str, path: str, body: Mapping[str, object] | None = None
    ) -> T:
        token = self.admin_token if path.startswith("/admin") else self.parse_token
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        content = None
        if body is not None:
            # ASCII escapes let a lone surrogate reach the service, whose error names the field.
            content = json.dumps(body)
            headers["Content-Type"] = "application/json"
        try:
            response = self.http.request(method, path, content=content, headers=headers)
        except httpx.RequestError as error:
            url = self.http.base_url.copy_with(userinfo=b"")
            raise UnavailableError("service_unreachable", f"The request to {url} failed: {error}") from error
        return decode_response(response, result_type)


def _encode_parse_options(
    requested_slots: Sequence[str],
    reference_time: datetime | None,
    date_direction: DateDirection | None,
    conversation_id: str | None,
    log: bool,
) -> dict[str, object]:
    options: dict[str, object] = {
        "requested_slots": requested_slots,
        "conversation_id": conversation_id,
        "log": log,
        "date_direction": date_direction,
    }
    if reference_time:
        options["reference_time"] = reference_time.isoformat()
        # An offset alone would lose the zone's daylight saving time.
        if isinstance(reference_time.tzinfo, ZoneInfo):
            options["timezone"] = reference_time.tzinfo.key
    return options


def _iter_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    character_count = 0
    for text in texts:
        if batch and (len(batch) == _MAX_BATCH_TEXTS or character_count + len(text) > _MAX_BATCH_CHARACTERS):
            yield batch
            batch, character_count = [], 0
        batch.append(text)
        character_count += len(text)
    if batch:
        yield batch


def _get_proposal_path(proposal: Proposal | IntentProposal) -> str:
    collection = "intent-proposals" if isinstance(proposal, IntentProposal) else "proposals"
    return f"/admin/{collection}/{proposal.id}"
