"""Model versions that are registered without training."""

from slotscout.domain.examples import TrainingData
from slotscout.domain.model_versions import Scores
from slotscout.services.model_registry import record_activation, register_version
from slotscout.storage import examples, model_versions
from slotscout.storage.bundle_store import generate_bundle_name


def register_stub_version(project, training_data=None, pseudo_labeled_examples=None, rejection_reasons=None):
    """Register a version whose bundle has no files, and activate it unless it has `rejection_reasons`.

    Without `training_data`, it shares the active version's.
    """
    with project.database.write_transaction() as connection:
        parent = model_versions.find_active_version(connection)
        if parent and training_data is None:
            training_set_id, slot_types = parent.training_set_id, parent.slot_types
        else:
            training_data = training_data or TrainingData(train=(), validation=())
            training_set_id = examples.insert_training_set(connection, training_data)
            slot_types = sorted({slot.type for example in training_data.train for slot in example.slots})
        model = register_version(
            connection,
            bundle_name=generate_bundle_name(),
            parent=parent,
            training_set_id=training_set_id,
            slot_types=slot_types,
            scores=Scores(0, None, None, None, {}, {}),
            rejection_reasons=rejection_reasons,
        )
        examples.insert_pseudo_labeled_examples(connection, model.version, pseudo_labeled_examples or {})
    return model


def add_inactive_version(project):
    """Register a copy of the active model as a new, inactive version, and return its bundle directory."""
    active_model = project.get_active_model()
    bundle_name = project.bundles.write_bundle(project.bundles.read_bundle(active_model.bundle_name))
    with project.database.write_transaction() as connection:
        register_version(
            connection,
            bundle_name=bundle_name,
            parent=active_model,
            training_set_id=active_model.training_set_id,
            slot_types=active_model.slot_types,
            scores=active_model.scores,
            rejection_reasons=None,
        )
        record_activation(connection, active_model.version)
    return project.settings.home / "bundles" / bundle_name
