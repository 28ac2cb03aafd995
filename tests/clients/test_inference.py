"""The Open Inference Protocol's clients work with their default settings."""

import asyncio
import math

import kserve
import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException


def tensors(case):
    for name, kind in (case.types or {"label": "number"}).items():
        if kind == "number":
            yield name, "FP64", np.array([[math.nan if row[name] is None else row[name]] for row in case.rows])
        else:
            yield name, "BYTES", np.array([[(row[name] or "").encode()] for row in case.rows], dtype=object)


def texts(array):
    """Of several risks, the first."""
    return [label.decode() if isinstance(label, bytes) else label for label in array.reshape(len(array), -1)[:, 0]]


def answer_of(case):
    return next(name for name in ("label", "value", "risks") if name in case.predictions[0])


@pytest.mark.parametrize("options", [{}, {"binary_data": False}])
def test_tritonclient(server, case, options):
    client = triton.InferenceServerClient(server.address)
    assert client.is_server_live() and client.is_server_ready() and client.is_model_ready(case.id)
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    assert [given["name"] for given in client.get_model_metadata(case.id)["inputs"]] == list(case.types)
    inputs = [
        triton.InferInput(name, list(data.shape), kind).set_data_from_numpy(data, **options)
        for name, kind, data in tensors(case)
    ]
    result = client.infer(case.id, inputs)
    answer = answer_of(case)
    assert texts(result.as_numpy(answer)) == case.labels
    if answer == "label":
        assert np.allclose(result.as_numpy("probabilities").sum(axis=1), 1)
    elif "interval" in case.predictions[0]:
        low, high = result.as_numpy("interval").T
        assert np.all(low <= case.labels) and np.all(high >= case.labels)
    version = result.get_response()["model_version"]
    assert client.is_model_ready(case.id, version)
    for coding in ("gzip", "deflate"):
        codings = {"request_compression_algorithm": coding, "response_compression_algorithm": coding}
        assert texts(client.infer(case.id, inputs, model_version=version, **codings).as_numpy(answer)) == case.labels
    with pytest.raises(InferenceServerException, match="no model or alias"):
        client.infer("nobody", inputs)


def test_kserve_by_an_alias(server, case):
    server.send("PUT", "/v1/aliases/churn", {"model_id": case.id})
    inputs = [kserve.InferInput(name, list(data.shape), kind) for name, kind, data in tensors(case)]
    for given, (_, _, data) in zip(inputs, tensors(case), strict=True):
        given.set_data_from_numpy(data)

    async def talk():
        client = kserve.InferenceRESTClient(kserve.RESTConfig(protocol="v2"))
        assert await client.is_server_live(server.url) and await client.is_server_ready(server.url)
        assert await client.is_model_ready(server.url, "churn")
        with pytest.raises(Exception, match="no model or alias"):
            await client.infer(server.url, kserve.InferRequest("nobody", inputs), model_name="nobody")
        return await client.infer(server.url, kserve.InferRequest("churn", inputs), model_name="churn")

    reply = asyncio.run(talk())
    answers = texts(reply.get_output_by_name(answer_of(case)).as_numpy())
    assert (answers, reply.parameters["model_id"]) == (case.labels, case.id)
