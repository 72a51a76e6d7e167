"""Admin routes for the stored traffic."""

from fastapi import APIRouter

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import (
    MAX_PAGE_SIZE,
    FlagFilter,
    IdFilter,
    Offset,
    PageSize,
    PathId,
    TextFilter,
)
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.conversations import ErasureResponse
from slotscout.api.schemas.utterances import (
    LabelUtterancesRequest,
    LabelUtterancesResponse,
    UtteranceResponse,
)
from slotscout.domain.utterance_search import UtteranceFilter, UtteranceOrder
from slotscout.services import erasure, utterances
from slotscout.services.project import Project
from slotscout.services.traffic_log import TrafficLog


def create_utterances_router(project: Project, traffic_log: TrafficLog) -> APIRouter:
    """Create the router of `/utterances`."""
    router = APIRouter(prefix="/utterances", responses=get_error_responses(404))

    @router.get("")
    def list_utterances(
        *,
        query: TextFilter = "",
        intent: TextFilter = "",
        nearest_intent: TextFilter = "",
        out_of_scope: FlagFilter = None,
        has_novel_slots: FlagFilter = None,
        low_confidence: FlagFilter = None,
        labeled: FlagFilter = None,
        model_version: IdFilter = None,
        before: IdFilter = None,
        sort: UtteranceOrder = "newest",
        offset: Offset = 0,
        limit: PageSize = MAX_PAGE_SIZE,
    ) -> ListResponse[UtteranceResponse]:
        """List stored utterances, by default the newest first. With `priority`, those most worth labeling are.

        `query` is a part of the text, in any letter case. An empty parameter is no filter.
        """
        traffic_log.flush()  # so that the list includes the utterances that are still queued
        utterance_filter = UtteranceFilter(
            query=query,
            intent=intent,
            nearest_intent=nearest_intent,
            is_out_of_scope=out_of_scope,
            has_novel_slots=has_novel_slots,
            has_low_confidence=low_confidence,
            is_labeled=labeled,
            model_version=model_version,
            before_id=before,
        )
        records = utterances.list_utterances(project, utterance_filter, sort, offset, limit)
        return ListResponse(items=[UtteranceResponse.from_record(record) for record in records])

    @router.get("/{utterance_id}/similar")
    def list_similar_utterances(
        utterance_id: PathId, limit: PageSize = 50
    ) -> ListResponse[UtteranceResponse]:
        """List the utterance, followed by the most similar ones."""
        records = utterances.list_similar_utterances(project, utterance_id, limit)
        return ListResponse(items=[UtteranceResponse.from_record(record) for record in records])

    @router.post("/labels")
    def label_utterances(request: LabelUtterancesRequest) -> LabelUtterancesResponse:
        """Label stored utterances, and schedule a retrain."""
        labels_by_id = {label.id: label.to_label() for label in request.labels}
        result, records = utterances.label_utterances(project, labels_by_id)
        items = [UtteranceResponse.from_record(record) for record in records]
        return LabelUtterancesResponse.from_result(result, utterances=items)

    @router.delete("/{utterance_id}")
    def erase_utterance(utterance_id: PathId) -> ErasureResponse:
        """Erase every occurrence of a text, with its label and all that is derived from it. There is no undo."""
        traffic_log.flush()  # so that a queued occurrence does not store the text again
        erasure.erase_utterance(project, utterance_id)
        return ErasureResponse(erased_utterances=1)

    return router
