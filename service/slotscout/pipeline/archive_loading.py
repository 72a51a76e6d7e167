"""Loads the model in an archive, which may come from another machine or release."""

from slotscout.bundle.archive import Archive, InvalidArchiveError
from slotscout.errors import SlotscoutError
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings

_WARM_UP_TEXT = "send 20 to Kim tomorrow"


def load_archive_parser(archive: Archive, settings: Settings) -> Parser:
    """Load the archive's model and parse one text with it. Raises a `SlotscoutError` that names the file."""
    bundle = archive.open_bundle()
    try:
        parser = Parser.load(bundle, settings, archive.model_version)
        parser.parse_texts([_WARM_UP_TEXT])
    except SlotscoutError:
        raise
    except Exception as error:  # the errors of ONNX Runtime and of the tokenizer have no narrower base class
        reason = f"has a model that this installation cannot run: {str(error).rstrip('.')}"
        raise InvalidArchiveError(archive.path, "unusable_archive", reason) from error
    return parser
