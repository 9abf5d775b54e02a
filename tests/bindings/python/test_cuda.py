"""Arrays on a card. Each library's tests are skipped where it is missing or sees no GPU."""

import gc
import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pagefit

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def with_gpu(name, sees_one):
    module = pytest.importorskip(name, reason=f"{name} is not installed.")
    if not sees_one(module):
        pytest.skip(f"{name} sees no GPU.")
    return module


@pytest.fixture
def torch():
    return with_gpu("torch", lambda torch: torch.cuda.is_available())


@pytest.fixture
def cupy():
    return with_gpu("cupy", lambda cupy: cupy.is_available())


@pytest.fixture(params=["torch", "cupy", "jax"])
def card(request):
    """To the card, and back."""
    if request.param == "torch":
        torch = request.getfixturevalue("torch")
        return lambda array: torch.from_numpy(array.copy()).cuda(), lambda array: array.cpu().numpy()
    if request.param == "cupy":
        return request.getfixturevalue("cupy").asarray, lambda array: array.get()
    jax = with_gpu("jax", lambda jax: jax.default_backend() == "gpu")
    jax.config.update("jax_enable_x64", True)
    return jax.numpy.asarray, np.asarray


def test_lstsq_stays_on_the_card(problem, card):
    there, back = card
    A, B = problem()
    grid = A.reshape(4, 30, 30, 2), B[:30]
    cases = [(A, B), (A[0], B), grid, (A.real, B.real), (A.astype("c8"), B[0, :, 0]), (A[:0], B[:0])]
    for a, b in [*cases, ((9 * A.real).astype("i4"), B.real.astype("f2"))]:
        X, wanted = pagefit.lstsq(there(a), there(b)), pagefit.lstsq(a, b)
        assert type(X) is type(there(a)) and X.__dlpack_device__() == there(a).__dlpack_device__()
        assert back(X).dtype == wanted.dtype and X.shape == wanted.shape
        assert_array_equal(back(X), wanted)
    with pytest.raises(ValueError, match="Move one"):
        pagefit.lstsq(there(A), B)


def test_doubtful_pages_on_the_card(problem, card):
    there, back = card
    A, B = problem()
    A[3, :, 1] = A[3, :, 0]
    with pytest.warns(pagefit.RankDeficientWarning) as caught:
        assert_array_equal(back(pagefit.lstsq(there(A), there(B))), pagefit.lstsq(A, B))
    assert len(caught) == 2


def test_fit_and_response_on_the_card(problem, rng, card):
    there, back = card
    A, B = problem()
    B[:, 16] *= -1
    weights = rng.uniform(0.9, 1.1, 30)
    fit = pagefit.fit(there(A), there(B), outliers="reject", weights=there(weights))
    wanted = pagefit.fit(A, B, outliers="reject", weights=weights)
    assert fit.solver == "gpu" and fit.suspect_rows == [16]
    for name in ("X", "stderr", "radius", "status", "outlier", "score", "page"):
        assert_array_equal(back(getattr(pickle.loads(pickle.dumps(fit)), name)), getattr(wanted, name))
    u = rng.normal(size=(8192, 2))
    y = np.roll(u, 1, 0) + 0.01 * rng.normal(size=u.shape)
    response, wanted = pagefit.response(there(u), there(y), 100), pagefit.response(u, y, 100)
    assert_allclose(back(response.X), wanted.X, atol=1e-10)
    assert_allclose(*(pagefit.model(each, max_order=2, delay=True).X_model for each in (response, wanted)), atol=1e-6)
    assert_array_equal(back(pagefit.response(there(u), there(y), 100, solver="cpu").X), wanted.X)


@pytest.mark.parametrize("options", [{"method": "segments", "segment": 600}, {"method": "local"},
                                     {"method": "segments", "gain_b": [2, 3], "pages": "2-40"}])
def test_samples_on_the_card_in_any_layout(rng, torch, options):
    u = rng.normal(size=(3, 2, 4000)).astype(np.float32).T
    y = np.roll(u, 1, 0) + 0.01 * rng.normal(size=u.shape)
    wanted = pagefit.response(u, y, 100, solver="cpu", **options)
    card_u, card_y = torch.from_numpy(u).cuda(), torch.from_numpy(np.repeat(y, 2, 0)).cuda()[::2]
    for given in ((card_u, card_y), (card_u, y), (u, y)):
        found = pagefit.response(*given, 100, solver="gpu", **options)
        assert found.solver == "gpu"
        assert_allclose(torch.as_tensor(found.X).cpu().numpy(), wanted.X, atol=1e-10)


def test_slices_and_few_careful_pages(rng, torch):
    A, B = rng.normal(size=(30001, 100, 4)), rng.normal(size=(30001, 100, 1))
    A[[0, 17000, 30000], :, 1] = A[[0, 17000, 30000], :, 0]
    for b in (B, B + 1j, B[0]):
        with pytest.warns(pagefit.RankDeficientWarning, match="3 of 30,001"):
            X = pagefit.lstsq(torch.from_numpy(A).cuda(), torch.from_numpy(b).cuda())
        with pytest.warns(pagefit.RankDeficientWarning):
            assert_array_equal(X.cpu().numpy(), pagefit.lstsq(A, b))


def test_waits_for_the_stream_of_torch(problem, torch):
    A, B = problem()
    a, b = torch.from_numpy(A).cuda(), torch.from_numpy(B).cuda()
    late = torch.zeros_like(b)
    pagefit.lstsq(a, b)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(300_000_000)
        late.copy_(b)
        assert_array_equal(pagefit.lstsq(a, late).cpu().numpy(), pagefit.lstsq(A, B))


def test_leaves_other_streams_alone(problem, torch):
    a, b = (torch.from_numpy(side).cuda() for side in problem())
    pagefit.lstsq(a, b)
    busy, own = torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(busy):
        torch.cuda._sleep(2_000_000_000)
    with torch.cuda.stream(own):
        for _ in range(3):
            pagefit.lstsq(a, b)
    assert not busy.query()
    torch.cuda.synchronize()


def test_refuses_a_capture_and_does_it_no_harm(problem, torch):
    A, B = problem()
    a, b = torch.from_numpy(A).cuda(), torch.from_numpy(B).cuda()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        b.mul_(2)
        for call in (pagefit.lstsq, pagefit.fit):
            with pytest.raises(ValueError, match="CUDA graph"):
                call(a, b)
    graph.replay()
    assert_array_equal(pagefit.lstsq(a, b).cpu().numpy(), pagefit.lstsq(A, 2 * B))


def test_waits_for_the_stream_of_cupy(problem, cupy):
    A, B = problem()
    a, b = cupy.asarray(A), cupy.asarray(B)
    late = cupy.zeros_like(b)
    source = 'extern "C" __global__ void spin() { for (long long t = clock64(); clock64() < t + 300000000;); }'
    spin = cupy.RawKernel(source, "spin")
    spin.compile()
    pagefit.lstsq(a, b)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        spin((1,), (1,), ())
        late.data.copy_from_device_async(b.data, b.nbytes)
        assert_array_equal(pagefit.lstsq(a, late).get(), pagefit.lstsq(A, B))


def test_views_of_torch(problem, torch):
    A, B = problem()
    a, b = torch.from_numpy(A).cuda(), torch.from_numpy(B).cuda()
    for view in (lambda M: M.conj(), lambda M: M.conj().imag, lambda M: M[3::2, 1::2]):
        assert_array_equal(pagefit.lstsq(view(a), view(b)).cpu().numpy(), pagefit.lstsq(view(A), view(B)))
    assert_array_equal(pagefit.lstsq(a.conj().imag, b).cpu().numpy(), pagefit.lstsq(-A.imag, B))
    with pytest.raises(TypeError, match="detach"):
        pagefit.lstsq(a.requires_grad_(), b)


def test_unknown_library_gets_a_card_array(problem, torch):
    class Foreign:
        def __init__(self, array):
            tensor = torch.from_numpy(array).cuda()
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    A, B = problem()
    shared = pagefit.lstsq(Foreign(A), Foreign(B))
    assert isinstance(shared, pagefit.CardArray)
    shared.__dlpack__()
    X = torch.from_dlpack(shared)
    del shared
    gc.collect()
    pagefit.lstsq(Foreign(B[..., :2].copy()), Foreign(B))
    assert_array_equal(X.cpu().numpy(), pagefit.lstsq(A, B))
