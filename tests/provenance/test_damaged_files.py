"""Whatever has happened to a file, loading it says so with a ValueError."""

import hashlib
import io
import json
import os
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest

from sklearn_synth import Recipe, load_dataset


@pytest.fixture
def saved(dataset, path):
    dataset.save(path)
    return path.read_bytes()


@pytest.fixture
def members(saved):
    return unpack(saved)


def unpack(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(members, compression=zipfile.ZIP_STORED):
    """Write and seal a file as the documentation of the format describes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        archive.comment = bytes(64)
        for name, content in members.items():
            archive.writestr(name, content)
    body = buffer.getvalue()[:-64]
    return body + hashlib.sha256(body).hexdigest().encode()


def edited(members, keys, value):
    manifest = node = json.loads(members["manifest.json"])
    for key in keys[:-1]:
        node = node[key]
    node[keys[-1]] = value
    return pack({**members, "manifest.json": json.dumps(manifest)})


def assert_refused(path, content, message=r"\w+"):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=rf"Cannot load .*dataset\.zip: .*{message}"):
        load_dataset(path)


def test_a_file_written_to_the_documentation_loads(members, path, dataset):
    path.write_bytes(pack(members))
    assert load_dataset(path).X.equals(dataset.X)


def test_truncation(saved, path):
    lengths = np.random.default_rng(0).integers(len(saved), size=100)
    for length in [0, 1, *lengths, *range(len(saved) - 100, len(saved))]:
        assert_refused(path, saved[:length], "truncated")


def test_a_flipped_bit_anywhere(saved, path):
    rng = np.random.default_rng(0)
    ends = [*range(60), *range(len(saved) - 200, len(saved))]
    for position in [*ends, *rng.integers(len(saved), size=600)]:
        content = bytearray(saved)
        content[position] ^= 1 << rng.integers(8)
        assert_refused(path, content)


def test_bytes_inserted_removed_or_overwritten(saved, path):
    rng = np.random.default_rng(0)
    for _ in range(300):
        start = rng.integers(len(saved) + 1)
        stop, noise = start + rng.integers(200), rng.bytes(rng.integers(1, 200))
        assert_refused(path, saved[:start] + noise + saved[stop:])


def test_an_edit_repacked_by_another_tool(members, path):
    members["manifest.json"] = members["manifest.json"].replace(b"0.25", b"0.35")
    assert_refused(path, pack(members)[:-64] + b"0" * 64, "checksum: it was altered")
    assert_refused(path, pack(members, zipfile.ZIP_DEFLATED), "compressed")


def test_other_files(path):
    assert_refused(path, b"x,y\n1,2\n", "not written by Dataset.save")
    assert_refused(path, pack({"X.npy": b""}), "no manifest.json")
    assert_refused(path, pack({"manifest.json": "[" * 10**5}), "damaged")


def test_a_newer_format_is_named_whatever_else_has_changed(path):
    manifest = {"format": "sklearn_synth.dataset", "format_version": 4}
    for compression in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        content = pack({"manifest.json": json.dumps(manifest)}, compression)
        assert_refused(path, content[:-1] + b"-", "in format 4.*newer sklearn_synth")


NOISE = ["recipe", "params", "noise"]


def distribution(name):
    kwds = {"type": "dict", "keys": [], "values": []}
    return {"type": "distribution", "name": name, "args": [], "kwds": kwds}


def test_loading_runs_no_generator_for_a_truth(members, path):
    params = {"type": "dict", "keys": ["n_samples"], "values": ["too many"]}
    truth = {"type": "truth", "name": "sklearn_synth.make_xor", "params": params}
    path.write_bytes(edited(members, NOISE, truth))
    dataset = load_dataset(path)
    with pytest.raises(ValueError, match="n_samples"):
        dataset.verify()


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["format"], "other", "its format is 'other'"),
        (["recipe", "generator"], "sklearn.datasets.load_iris", "should be a make_"),
        (["recipe", "corruptors", 0, "name"], "Pipeline", "not one of the corruptors"),
        (["recipe", "corruptors", 0, "params", "speed"], 1, "speed"),
        (["data", "y", "type"], "pickle", "unknown type 'pickle'"),
        (["data", "y", "data", "sha256"], "0" * 64, "y/data.npy does not match"),
        (["data", "y", "data", "shape"], [10**15], "declares y/data.npy"),
        (["data", "y", "data", "member"], "split/0.npy", "declares split/0.npy"),
        (["data", "X", "index", "data", "bounds"], [0, 10**15, 1], "Length mismatch"),
        (["format_version"], 0, "in format 0"),
        (["data", "rows"], {"type": "na"}, "damaged"),
        (NOISE, {"type": "registered", "name": "os.system"}, "'os.system' is not"),
        (NOISE, {"type": "truth", "name": "fetch_openml", "params": []}, "a make_"),
        (NOISE, distribution("bootstrap"), "not a distribution of scipy.stats"),
        (NOISE, distribution("rv_continuous"), "not a distribution of scipy.stats"),
        (NOISE, distribution("gamma"), "missing 1 required"),
        (
            ["data", "extras"],
            [{"type": "scalar", "dtype": "V8", "value": 10**12}],
            "V8",
        ),
    ],
)
def test_a_wrong_manifest_under_a_good_seal(members, path, keys, value, message):
    assert_refused(path, edited(members, keys, value), message)


def test_random_edits_of_the_manifest_under_a_good_seal(members, path):
    """Such an edit can give another valid file, but never another kind of error."""

    def places(node, keys=()):
        if isinstance(node, dict | list):
            for key in node if isinstance(node, dict) else range(len(node)):
                yield (*keys, key)
                yield from places(node[key], (*keys, key))

    rng, outcomes = np.random.default_rng(0), []
    values = [None, -1, 10**18, 0.5, "", "array", [], [10**18], {}, {"type": "na"}]
    for keys in places(json.loads(members["manifest.json"])):
        path.write_bytes(edited(members, keys, values[rng.integers(len(values))]))
        try:
            outcomes.append(repr(load_dataset(path)))
        except ValueError as error:
            outcomes.append(str(error))
    assert {outcome.split()[0] for outcome in outcomes} == {"Dataset", "Cannot"}


def npy(descr, shape, data=b""):
    buffer = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer, header)
    return buffer.getvalue() + data


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy("<f8", (2**27,)), r"declares float64 of shape \(134217728,\)"),
        (npy("<f8", (10**18, 10**18)), "declares float64"),
        (npy("|V0", (10**18,)), "declares"),
        (npy("|O", (1,), bytes(8)), "pickled objects"),
    ],
    ids=["a gibibyte", "absurd", "cells of no size", "objects"],
)
def test_an_array_is_not_allocated_on_its_word(members, path, content, message):
    tracemalloc.start()
    assert_refused(path, pack({**members, "y/data.npy": content}), message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


def test_a_member_larger_than_the_file(saved, path):
    content = bytearray(saved)
    struct.pack_into("<II", content, content.rindex(b"PK\x01\x02") + 20, 2**31, 2**31)
    assert_refused(path, content, "declares 2,147,.* bytes, but has only")


@pytest.mark.skipif(os.name != "posix", reason="needs sparse files")
def test_a_file_past_the_limit_is_not_read(path):
    with path.open("wb") as file:
        file.truncate(2**42)  # a hole, which takes no room
    with pytest.raises(ValueError, match="this machine's memory"):
        load_dataset(path)


def test_sparse_indices_out_of_bounds(path):
    Recipe("make_multilabel_classification", {"sparse": True}).build().save(path)
    content = edited(unpack(path.read_bytes()), ["data", "X", "shape"], [100, 2])
    assert_refused(path, content, "indices must be < 2")
