"""Results do not depend on torch's settings, on threads or on the device."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits
from torch._subclasses.fake_tensor import FakeTensorMode

from sklearn_synth import TorchMLPClassifier, make_spirals
from sklearn_synth.neural_network._network import Architecture, Network

SOLVERS = [{}, {"learning_rate_init": 0.02, "tol": 1e-3, "batch_size": 64}]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("settings", SOLVERS)
def test_fits_in_threads_equal_fits_in_turn(moons, same_model, settings):
    def fit(seed):
        return TorchMLPClassifier(4, random_state=seed, **settings).fit(*moons)

    pools = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(fit, range(4)))
    assert all(same_model(fit(seed), together[seed]) for seed in range(4))
    assert not same_model(together[0], together[1])
    assert threadpool_info() == pools


@pytest.mark.parametrize("sizes", [(12, 12), (60, 60)])
def test_the_number_of_threads_changes_nothing(same_model, sizes):
    X, y = make_spirals(1500, random_state=0)
    model = TorchMLPClassifier(sizes, alpha=1, tol=1e-3, random_state=0)
    with threadpool_limits(1):
        serial = clone(model).fit(X, y)
    with threadpool_limits(2):
        assert same_model(model.fit(X, y), serial)


@pytest.mark.parametrize("settings", SOLVERS)
def test_torch_modes_change_nothing(task, same_model, settings):
    model, X, y = task
    expected = clone(model.set_params(**settings)).fit(X, y)
    for mode in (torch.inference_mode(), torch.autocast("cpu"), torch.device("meta")):
        with mode:
            assert same_model(model.fit(X, y), expected)
            assert_array_equal(model.predict(X), expected.predict(X))
    n_threads = torch.get_num_threads()
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(3)
    try:
        assert same_model(model.fit(X, y), expected)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_default_dtype(torch.float32)
        torch.set_num_threads(n_threads)


@pytest.mark.parametrize("settings", SOLVERS)
def test_a_seeded_fit_leaves_global_state_alone(task, settings):
    def state():
        numpy_state = pickle.dumps(np.random.get_state())
        return numpy_state, torch.get_rng_state().tolist(), torch.is_grad_enabled()

    model, X, y = task
    before = state()
    model.set_params(**settings).fit(X, y).to_module()
    assert state() == before


@pytest.mark.parametrize("source", [np.random.RandomState, np.random.default_rng])
def test_random_state_may_be_a_generator(task, same_model, source):
    model, X, y = task
    fits = [
        clone(model).set_params(random_state=source(s)).fit(X, y) for s in (1, 1, 2)
    ]
    assert same_model(fits[0], fits[1])
    assert not same_model(fits[0], fits[2])


@pytest.mark.parametrize("device", ["cuda:99", "gpu"])
def test_a_missing_device_is_named(task, device):
    model, X, y = task
    with pytest.raises(ValueError, match=f"device.*{device}"):
        model.set_params(device=device).fit(X, y)


def test_a_pickle_holds_no_tensor_and_predicts_whatever_its_device(task):
    model, X, y = task
    model.set_params(**SOLVERS[1]).fit(X, y)
    saved = pickle.dumps(model.set_params(device="cuda:99"))
    assert b"torch" not in saved
    assert_array_equal(pickle.loads(saved).predict(X), model.predict(X))


@needs_gpu
@pytest.mark.parametrize("settings", SOLVERS)
def test_a_gpu_fit_is_as_good_and_loads_without_one(task, settings, tmp_path):
    model, X, y = task
    on_cpu = clone(model.set_params(**settings)).fit(X, y)
    model.set_params(device="cuda").fit(X, y)
    assert_allclose(model.loss_curve_[:3], on_cpu.loss_curve_[:3], rtol=1e-3)
    assert model.score(X, y) > on_cpu.score(X, y) - 0.03
    (tmp_path / "fit").write_bytes(pickle.dumps((model, X)))
    script = "import pickle; m, X = pickle.load(open('fit', 'rb')); m.predict(X)"
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True
    )


@pytest.mark.parametrize("activation", ["tanh", "relu", "logistic", "identity"])
@pytest.mark.parametrize(
    ("output", "n_constants"), [("logistic", 9), ("softmax", 4), ("identity", 6)]
)
def test_a_step_mixes_no_devices(activation, output, n_constants):
    # Fake tensors hold no values and need no GPU, but follow torch's rules on devices.
    architecture = Architecture((2, 4, 4, 3), activation, output)
    with FakeTensorMode(allow_non_fake_inputs=True):
        network = Network(architecture, torch.float32, torch.device("meta"))
        inputs, table = (torch.ones(n, 10, device="meta") for n in (3, n_constants))
        assert network.bind(inputs, table)().is_meta
