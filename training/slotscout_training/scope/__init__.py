"""Out-of-scope detection: the part of a model that turns its hidden states into calibrated intent confidences."""
