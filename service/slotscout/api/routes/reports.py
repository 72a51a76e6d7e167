"""Admin routes that summarize the state of the project."""

from fastapi import APIRouter

from slotscout.api.schemas.reports import JobStateResponse, OverviewResponse, StatusResponse, TrafficResponse
from slotscout.errors import NoModelError
from slotscout.services import jobs, reports, review_queue
from slotscout.services.active_model import ActiveModel
from slotscout.services.project import Project


def create_reports_router(project: Project, active_model: ActiveModel) -> APIRouter:
    """Create the router of `/status`, `/overview` and `/traffic`."""
    router = APIRouter()

    @router.get("/status")
    def get_status() -> StatusResponse:
        """Return the served model version, the current jobs and the numbers of open proposals."""
        try:
            model_version = active_model.parser.version
        except NoModelError:
            model_version = None
        job_states = [JobStateResponse.from_state(state) for state in jobs.list_job_states(project)]
        open_proposals = review_queue.count_open_proposals(project)
        return StatusResponse(model_version=model_version, jobs=job_states, open_proposals=open_proposals)

    @router.get("/overview")
    def get_overview() -> OverviewResponse:
        """Return how much of the stored traffic was out of scope, uncertain or had a novel slot."""
        return OverviewResponse.from_summary(reports.summarize_traffic(project))

    @router.get("/traffic")
    def get_traffic(period: reports.Period = "hour") -> TrafficResponse:
        """Return the totals of the last hour, day or 30 days in 60 steps, and the refused requests."""
        return TrafficResponse.from_report(reports.load_activity_report(project, period))

    return router
