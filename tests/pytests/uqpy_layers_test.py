"""The C++ layers, with weights from UQpy's or PyTorch's, give their outputs and gradients."""

import itertools
import os
import subprocess

import pytest

from .support import peer

sml = peer("UQpy.scientific_machine_learning")
torch = peer("torch")
files = peer("safetensors.torch")


@pytest.fixture
def agree(tmp_path):
    def check(name, module, x, f=None, tolerance=1e-12, prefix=""):
        paths = [tmp_path / each for each in ("weights", "data", "out")]
        inputs = {"x": x} | ({} if f is None else {"f": f})
        output = module(x.requires_grad_(), *([] if f is None else [f]))
        upstream = torch.randn(output.shape, dtype=output.dtype)
        output.backward(upstream)
        files.save_file(module.state_dict(), paths[0])
        files.save_file(inputs | {"upstream": upstream}, paths[1])
        subprocess.run([os.environ["RELENT_RUN_LAYER"], name, *paths], check=True)
        ours = files.load_file(paths[2])
        wanted = {".output": output, ".grad.x": x.grad} | {
            ".grad." + path.removeprefix(prefix): each.grad
            for path, each in module.named_parameters() if each.grad is not None}
        for path, tensor in wanted.items():
            torch.testing.assert_close(ours[path], tensor, rtol=tolerance, atol=tolerance,
                                       check_dtype=False)
        return {path: tensor for path, tensor in ours.items() if not path.startswith(".")}

    torch.manual_seed(1)
    return check


def normal(*shape):
    return torch.randn(shape, dtype=torch.float64)


@pytest.mark.filterwarnings("ignore:Using a non-tuple sequence")
@pytest.mark.parametrize("length", [8, 9, 40])
def test_fourier_layers(agree, length):
    # UQpy's spectral convolution is in float32 whatever it is given.
    agree("Fourier1d", sml.Fourier1d(3, 5), normal(2, 3, length).float(), tolerance=2e-5)
    agree("BayesianFourier1d", sml.BayesianFourier1d(3, 5, False, False),
          normal(2, 3, length).float(), tolerance=2e-5)


class FourierByFft(torch.nn.Module):  # type: ignore[name-defined]
    def __init__(self, modes, is_complex):
        super().__init__()
        self.modes = modes
        shape = ((2**(len(modes) - 1),) if len(modes) > 1 else ()) + (3, 3, *modes)
        self.weight_spectral = torch.nn.Parameter(normal(*shape))
        self.weight_spectral_imag = torch.nn.Parameter(normal(*shape)) if is_complex else None
        self.weight_conv = torch.nn.Parameter(normal(3, 3, *[1] * len(modes)))
        self.bias_conv = torch.nn.Parameter(normal(3))

    def forward(self, x):
        axes = list(range(2, x.ndim))
        imag = 0 if self.weight_spectral_imag is None else self.weight_spectral_imag
        weights = (self.weight_spectral + 1j * imag).reshape(-1, 3, 3, *self.modes)
        spectrum = torch.fft.rfftn(x, dim=axes)
        mixed = torch.zeros_like(spectrum)
        # The first axis's sign changes fastest.
        signs = itertools.product(*([slice(m), slice(-m, None)] for m in self.modes[-2::-1]))
        for corner, weight in zip(signs, weights):
            index = (..., *corner[::-1], slice(self.modes[-1]))
            mixed[index] = torch.einsum("bi...,io...->bo...", spectrum[index], weight)
        convolve = getattr(torch.nn.functional, f"conv{len(axes)}d")
        return (torch.fft.irfftn(mixed, x.shape[2:], axes)
                + convolve(x, self.weight_conv, self.bias_conv))


@pytest.mark.parametrize("name, modes, grid", [
    ("Complex1d", (5,), (8,)), ("Complex1d", (5,), (9,)), ("Complex1d", (5,), (300,)),
    ("Complex2d", (3, 2), (32, 32)), ("Complex2d", (3, 2), (4, 2)), ("Complex2d", (3, 2), (5, 7)),
    ("Complex3d", (2, 3, 3), (6, 7, 9)), ("Complex3d", (2, 3, 3), (3, 4, 4)),
    ("Real3d", (2, 3, 3), (5, 8, 6)),
])
def test_spectral_convolutions_agree_with_the_fft(agree, name, modes, grid):
    agree(name, FourierByFft(modes, name != "Real3d"), normal(2, 3, *grid))


def test_normalizers(agree):
    x = normal(4, 3, 5)
    agree("GaussianNormalizer", sml.GaussianNormalizer(x, False, 0.1, (0, 2)), x.clone())
    agree("RangeNormalizer", sml.RangeNormalizer(x, True, -1, 3, 1), x.clone())


def perceptron(x, inputs):
    return torch.nn.Sequential(
        sml.GaussianNormalizer(x), sml.BayesianLinear(inputs, 5, sampling=False), torch.nn.Tanh(),
        sml.ProbabilisticDropout(dropping=False), torch.nn.Linear(5, 6)).double()


def test_weights_pass_in_both_directions(agree):
    x = normal(3, 4)
    agree("Sequential", sml.FeedForwardNeuralNetwork(perceptron(x, 4)), x.clone(),
          prefix="network.")
    theirs = sml.FeedForwardNeuralNetwork(perceptron(x, 4))
    other = sml.FeedForwardNeuralNetwork(perceptron(x, 4))
    other.load_state_dict(agree("FeedForward", theirs, x.clone()))
    assert torch.equal(other(x), theirs(x))


def test_deep_operator_network(agree):
    x = normal(3, 9, 4)
    network = sml.DeepOperatorNetwork(perceptron(x, 7), perceptron(x, 4), 2)
    agree("DeepOperator", network, x.clone(), normal(3, 1, 7))
