import numpy as np
import pytest
import torch
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from torch import nn

from matchfit.errors import InputError
from matchfit.models import GANFormerClassifier
from matchfit.models.ganformer_network import Block, GANFormer

X, Y = make_classification(300, 6, flip_y=0.3, random_state=0)


def small(**settings):
    defaults = {"d_model": 16, "max_epochs": 2, "random_state": 0, "device": "cpu"}
    return GANFormerClassifier(**defaults | settings)


def test_a_block_is_torchs_encoder_layer():
    torch.manual_seed(0)
    block = Block(16, 4, 32)
    stock = nn.TransformerEncoderLayer(16, 4, 32, dropout=0, batch_first=True, norm_first=True)
    ours = block.attention
    with torch.no_grad():
        weights = [ours.query.weight, ours.key.weight, ours.value.weight]
        stock.self_attn.in_proj_weight.copy_(torch.cat(weights))
        stock.self_attn.in_proj_bias[:16] = ours.query.bias
    stock.self_attn.out_proj.load_state_dict(ours.output.state_dict())
    stock.linear1, stock.linear2 = block.feed_forward[1], block.feed_forward[3]
    x = torch.randn(5, 7, 16)
    torch.testing.assert_close(block(x, last=False), stock(x))
    torch.testing.assert_close(block(x, last=True), stock(x)[:, 0])


def test_all_three_branches_learn_and_rows_meet_only_in_training():
    torch.manual_seed(0)
    network = GANFormer(3, [4], 3, 16, 4, n_layers=2, d_hidden=32, dropout=0, bank_size=8)
    assert [len(b.blocks) for b in (network.interaction, network.dual, network.contextual)] == [
        2,
        2,
        3,
    ]
    numbers, codes = torch.randn(8, 3, requires_grad=True), torch.randint(4, (8, 1))
    network(numbers, codes)[0].square().sum().backward()
    assert all(weight.grad.abs().sum() > 0 for weight in network.parameters())
    assert numbers.grad[1:].abs().sum() > 0

    numbers.grad = None
    empty_bank = network.eval()(numbers, codes)
    network.remember(numbers, codes)
    scores = network(numbers, codes)
    scores[0].square().sum().backward()
    assert numbers.grad[1:].abs().sum() == 0
    assert not torch.allclose(scores, empty_bank)


def test_training_stops_early_and_keeps_the_best_epoch():
    model = small(max_epochs=60, patience=3, learning_rate=0.01)
    model.fit(X[:150], Y[:150], validation=(X[150:], Y[150:]))
    curve = model.diagnostics()["validation_loss"]
    assert len(curve) == np.argmin(curve) + 4 < 60
    assert log_loss(Y[150:], model.predict_proba(X[150:])) == pytest.approx(min(curve), abs=0.005)


def test_a_fit_is_seeded_and_leaves_no_trace(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    state = torch.get_rng_state()
    first, again, other = (small(random_state=s).fit(X, Y).predict_proba(X) for s in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(state, torch.get_rng_state())
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


def test_bad_sizes_are_quoted():
    with pytest.raises(InputError, match=r"d_model \(10\).*n_heads \(4\)"):
        small(d_model=10).fit(X, Y)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_auto_trains_on_the_gpu():
    torch.cuda.reset_peak_memory_stats()
    model = small(device="auto", max_epochs=20, learning_rate=0.003).fit(X, Y)
    assert torch.cuda.max_memory_allocated() > 0
    assert model.score(X, Y) > 0.7
