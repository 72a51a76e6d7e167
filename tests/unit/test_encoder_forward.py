"""The packed forward pass of an encoder, and the sampling of windows in its backward pass."""

import pytest
import torch
from transformers import AutoConfig, AutoModel

from slotscout_training.model.encoder_forward import apply_dropout, compute_token_states
from slotscout_training.model.encoders import ENCODER_LOAD_OPTIONS
from slotscout_training.model.gradient_sampling import sample_window_gradients

TOKEN_IDS = torch.tensor([[2, 5, 6, 7, 3], [2, 8, 3, 0, 0], [2, 9, 4, 3, 0]])
IS_TOKEN = TOKEN_IDS > 0
# The second window has no gradient, so the backward pass skips its rows.
WINDOW_WEIGHTS = torch.tensor([1.0, 0, 2])[:, None, None]


def create_encoder(model_type):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        model_type,
        vocab_size=10,
        hidden_size=8,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.5,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    return AutoModel.from_config(config, **ENCODER_LOAD_OPTIONS)


def compute_gradients(encoder, last_states):
    loss = (last_states.sin() * WINDOW_WEIGHTS)[IS_TOKEN].sum()
    return torch.autograd.grad(loss, list(encoder.parameters()), materialize_grads=True)


@pytest.mark.parametrize("is_training", [False, True])
@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "camembert", "albert"])
def test_token_states_and_gradients_equal_those_of_transformers(model_type, is_training):
    encoder = create_encoder(model_type).train(is_training)
    expected = encoder(TOKEN_IDS, IS_TOKEN.long(), output_hidden_states=True).hidden_states

    actual = compute_token_states(encoder, TOKEN_IDS, IS_TOKEN.long())

    torch.testing.assert_close(torch.stack(actual)[:, IS_TOKEN], torch.stack(expected)[:, IS_TOKEN])
    torch.testing.assert_close(
        compute_gradients(encoder, actual[-1]), compute_gradients(encoder, expected[-1]), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("is_training", [False, True])
def test_gradients_in_bfloat16_are_close_to_those_in_float32(is_training):
    encoder = create_encoder("bert").train(is_training)

    def compute_flat_gradient(use_bfloat16):
        with torch.autocast("cpu", torch.bfloat16, enabled=use_bfloat16):
            states = compute_token_states(encoder, TOKEN_IDS, IS_TOKEN.long())
        return torch.cat([gradient.flatten() for gradient in compute_gradients(encoder, states[-1])])

    actual, expected = compute_flat_gradient(True), compute_flat_gradient(False)

    assert 0 < (actual - expected).norm() < 0.1 * expected.norm()


def test_dropout_zeroes_its_rate_of_values_at_every_offset_and_keeps_the_mean():
    torch.manual_seed(0)

    values = apply_dropout(torch.nn.Dropout(0.1), torch.ones(20_000, 4))

    assert (values == 0).float().mean(0).tolist() == pytest.approx([0.1] * 4, abs=0.01)
    assert values.mean().item() == pytest.approx(1, abs=0.01)


def test_sampled_gradients_are_unbiased_and_keep_large_windows_unchanged():
    torch.manual_seed(0)
    gradients = torch.tensor([10, -1, 0.5, 0]).repeat(10_000)[:, None, None]

    samples = sample_window_gradients(gradients, threshold_ratio=1).view(-1, 4)

    assert (samples[:, 0] == 10).all()
    assert (samples != 0).float().mean(0).tolist() == pytest.approx([1, 0.2, 0.1, 0], abs=0.01)
    assert samples.mean(0).tolist() == pytest.approx([10, -1, 0.5, 0], abs=0.05)


@pytest.mark.parametrize(("values", "threshold_ratio"), [([0.0, 0], 1), ([3.0, 0.001, 0], 0)])
def test_sampled_gradients_with_zero_threshold_are_unchanged(values, threshold_ratio):
    gradients = torch.tensor(values)[:, None, None]

    assert torch.equal(sample_window_gradients(gradients, threshold_ratio), gradients)
