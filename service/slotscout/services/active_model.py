"""Hot reloading of the active model version."""

import json
import logging
import threading
from contextlib import suppress

from slotscout.domain.model_versions import ModelVersion
from slotscout.domain.rules import RasaOptions
from slotscout.errors import NoModelError, SlotscoutError, UnavailableError
from slotscout.pipeline.parser import Parser
from slotscout.services import model_registry
from slotscout.services.project import Project
from slotscout.services.slot_type_settings import describe_unknown_slot_types
from slotscout.storage.model_versions import find_active_version_number
from slotscout.system.peers import NO_PEERS, Peers

# Holds `[version, bundle name]` of the model that was last served from this home directory.
_LAST_SERVED_FILE = "last-served.json"
_POLL_INTERVAL_S = 0.25
_RETRY_INTERVAL_S = 3

logger = logging.getLogger(__name__)


class ActiveModel:
    """Holds the parser being served, and replaces it once a newly activated version is loaded and warmed up."""

    def __init__(self, project: Project, peers: Peers = NO_PEERS) -> None:
        """Load the active version. If the database or the bundle fails, load the version last served instead."""
        self._project = project
        self._peers = peers
        self._parser: Parser | None = None
        self._reload_lock = threading.Lock()
        try:
            self._reload_if_changed()
        except UnavailableError as error:
            if error.code not in ("database_unavailable", "unusable_bundle"):
                raise
            last_served = self._read_last_served()
            if last_served is None:
                raise
            logger.error("Starting with the model that was last served. %s", error)
            version, bundle_name = last_served
            bundle = project.bundles.read_bundle(bundle_name)
            self._parser = Parser.load(bundle, project.settings, version, is_serving=True)

    @property
    def parser(self) -> Parser:
        """The current parser. A request reads this once, so a reload does not affect it. Raises `NoModelError`."""
        if self._parser is None:
            raise NoModelError()
        return self._parser

    @property
    def rasa_options(self) -> RasaOptions:
        """The options of the Rasa project that the current model was trained on, or else the defaults."""
        parser = self._parser
        return parser.rasa_options if parser else RasaOptions()

    def activate_version(self, version: int) -> ModelVersion:
        """Activate a version, and return once every process serves it. Other replicas load it on their next poll."""
        with self._reload_lock:
            model_version, parser = model_registry.activate_version(self._project, version, is_serving=True)
            self._replace_parser(model_version, parser)
        self._peers.run_command("reload_model")
        return model_version

    def poll_for_updates(self, stop_event: threading.Event) -> None:
        """Reload whenever the active version changes, until `stop_event` is set."""
        interval_s = _POLL_INTERVAL_S
        while not stop_event.wait(interval_s):
            interval_s = _POLL_INTERVAL_S if self.try_reload() else _RETRY_INTERVAL_S

    def try_reload(self) -> bool:
        """Load the active version if it has changed. If that fails, log the cause and return False."""
        try:
            self._reload_if_changed()
            return True
        except SlotscoutError as error:
            logger.error("Keeping the current model. %s", error)
        except Exception:
            logger.exception("Keeping the current model.")
        return False

    def _reload_if_changed(self) -> None:
        with self._reload_lock:
            with self._project.database.read_transaction() as connection:
                version = find_active_version_number(connection)
                if version is None or (self._parser and self._parser.version == version):
                    return
                model_version = model_registry.get_model_version(connection, version)
            self._replace_parser(model_version, self._project.load_parser(model_version, is_serving=True))

    def _replace_parser(self, model_version: ModelVersion, parser: Parser) -> None:
        self._parser = parser
        logger.info("Serving model version %d on %s.", parser.version, parser.device)
        if message := describe_unknown_slot_types(self._project.settings, set(model_version.slot_types)):
            logger.warning("Model version %d: %s", parser.version, message)
        with suppress(OSError):  # a full or read-only disk must not prevent a reload
            path = self._project.settings.get_home_path(_LAST_SERVED_FILE)
            path.write_text(json.dumps([model_version.version, model_version.bundle_name]))

    def _read_last_served(self) -> tuple[int, str] | None:
        try:
            version, bundle_name = json.loads((self._project.settings.home / _LAST_SERVED_FILE).read_text())
        except (OSError, ValueError):
            return None
        return version, bundle_name
