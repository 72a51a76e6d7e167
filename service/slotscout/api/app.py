"""The application factory, which connects the services to the routers and the middleware."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from starlette.middleware import Middleware

from slotscout.api.auth import (
    ADMIN_TOKEN_VARIABLE,
    PARSE_TOKEN_VARIABLE,
    load_admin_token,
    require_bearer_token,
)
from slotscout.api.console.routes import create_console_router
from slotscout.api.errors import get_error_responses, register_error_handlers
from slotscout.api.metrics import ServiceMetrics
from slotscout.api.middleware.body_limit import BodyLimitMiddleware
from slotscout.api.middleware.disconnect import DisconnectMiddleware
from slotscout.api.middleware.fast_path import ParseFastPath
from slotscout.api.middleware.request_id import RequestIdMiddleware
from slotscout.api.rasa.routes import create_rasa_router
from slotscout.api.routes.audit import create_audit_router
from slotscout.api.routes.conversations import create_conversations_router
from slotscout.api.routes.examples import create_examples_router
from slotscout.api.routes.health import create_health_router
from slotscout.api.routes.history import create_history_router
from slotscout.api.routes.intent_proposals import create_intent_proposals_router
from slotscout.api.routes.intents import create_intents_router
from slotscout.api.routes.jobs import create_jobs_router
from slotscout.api.routes.models import create_models_router
from slotscout.api.routes.parsing import create_parse_router
from slotscout.api.routes.proposals import create_proposals_router
from slotscout.api.routes.reports import create_reports_router
from slotscout.api.routes.review_queue import create_review_queue_router
from slotscout.api.routes.slot_types import create_slot_types_router
from slotscout.api.routes.utterances import create_utterances_router
from slotscout.pipeline.batching import DynamicBatcher
from slotscout.services.active_model import ActiveModel
from slotscout.services.parsing import ParseService
from slotscout.services.project import Project
from slotscout.services.refusal_log import RefusalLog
from slotscout.services.slot_type_settings import check_slot_type_settings
from slotscout.services.traffic_log import TrafficLog
from slotscout.system.peers import NO_PEERS, Peers
from slotscout.system.threads import run_background_thread


def create_app(project: Project, peers: Peers = NO_PEERS) -> FastAPI:
    """Create the ASGI application for `project`, and load the active model if there is one.

    The threads that reload the model and write the traffic log run for the application's lifespan. `peers` are
    the other processes that serve the same port.
    """
    check_slot_type_settings(project)
    settings = project.settings
    active_model = ActiveModel(project, peers)
    metrics = ServiceMetrics(active_model, peers)
    traffic_log = TrafficLog(project, metrics.record_log_entries, peers)
    refusal_log = RefusalLog(project)
    batcher = DynamicBatcher(
        settings.max_waiting_requests,
        settings.max_waiting_characters,
        metrics.record_stage_duration,
        process_count=settings.process_count or 1,
    )
    parse_service = ParseService(
        settings=settings,
        active_model=active_model,
        batcher=batcher,
        traffic_log=traffic_log,
        record_request=metrics.record_request,
    )

    @asynccontextmanager
    async def run_background_threads(_app: FastAPI) -> AsyncIterator[None]:
        with (
            peers.accept_commands(
                {"flush_log": traffic_log.flush_queue, "reload_model": active_model.try_reload}
            ),
            run_background_thread(active_model.poll_for_updates),
            run_background_thread(traffic_log.run_writer),
            run_background_thread(refusal_log.run_writer),
            closing(batcher),
        ):
            if peers.directory:  # one may have activated a version before this process accepted commands
                active_model.try_reload()
            yield

    # This serves the assets of `/docs` itself. ReDoc is left out, because it loads its logo from a CDN.
    app = FastAPIOffline(
        redoc_url=None,
        static_url="/docs/static",
        title="slotscout",
        summary="Intents, slots and novel slots for task-oriented dialogue.",
        version=version("slotscout"),
        lifespan=run_background_threads,
        middleware=[  # outermost first
            Middleware(RequestIdMiddleware, record_refusal=refusal_log.add_refusal),
            Middleware(BodyLimitMiddleware, max_bytes=settings.max_body_bytes),
            Middleware(DisconnectMiddleware),
            Middleware(ParseFastPath, parse_service=parse_service),
        ],
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    register_error_handlers(app)
    _include_routers(app, project, parse_service, metrics)
    return app


def _include_routers(
    app: FastAPI, project: Project, parse_service: ParseService, metrics: ServiceMetrics
) -> None:
    """Add every route to `app`, behind the token that it requires."""
    parse_dependencies = []
    if project.settings.parse_token:
        parse_token = project.settings.parse_token.get_secret_value()
        parse_dependencies = [Depends(require_bearer_token(parse_token, PARSE_TOKEN_VARIABLE))]
    admin_token = load_admin_token(project.settings)
    admin_dependencies = [Depends(require_bearer_token(admin_token, ADMIN_TOKEN_VARIABLE))]

    admin_router = _create_admin_router(project, parse_service.active_model, parse_service.traffic_log)
    console_router = create_console_router(project, parse_service, admin_router, admin_token)

    app.include_router(create_parse_router(parse_service), dependencies=parse_dependencies)
    app.include_router(create_rasa_router(project, parse_service))
    app.include_router(admin_router, prefix="/admin", dependencies=admin_dependencies)
    app.include_router(create_health_router(parse_service.active_model, metrics))
    app.include_router(console_router, include_in_schema=False)
    app.add_route("/redoc", lambda _request: RedirectResponse("docs"), include_in_schema=False)


def _create_admin_router(project: Project, active_model: ActiveModel, traffic_log: TrafficLog) -> APIRouter:
    """Create the admin routes without authentication: `/admin` adds a bearer token, and the console a session."""
    router = APIRouter(tags=["admin"], responses=get_error_responses(401, 422, 503))
    router.include_router(create_proposals_router(project))
    router.include_router(create_intent_proposals_router(project))
    router.include_router(create_utterances_router(project, traffic_log))
    router.include_router(create_examples_router(project))
    router.include_router(create_intents_router(project, active_model))
    router.include_router(create_slot_types_router(project))
    router.include_router(create_jobs_router(project, traffic_log))
    router.include_router(create_models_router(project, active_model))
    router.include_router(create_conversations_router(project, traffic_log))
    router.include_router(create_audit_router(project))
    router.include_router(create_history_router(project))
    router.include_router(create_review_queue_router(project))
    router.include_router(create_reports_router(project, active_model))
    return router
