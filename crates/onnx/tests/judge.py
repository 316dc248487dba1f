"""Checks and runs every ONNX model in a folder: `python judge.py FOLDER`.

`NAME.json` has the inputs of `NAME.onnx`, by name. `NAME.out.json` gets its `inputs` (their names),
`outputs` and `metadata`, or else an `error`. A tensor is `{"type", "shape", "cells"}`, with NumPy's
name of the type. Doubles are written as text, so that infinities and NaN survive.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

Json = dict[str, Any]


def array_of(tensor: Json) -> NDArray[Any]:
    return np.array(tensor["cells"], dtype=tensor["type"]).reshape(tensor["shape"])


def tensor_of(array: NDArray[Any]) -> Json:
    cells = array.ravel().tolist()
    if array.dtype == np.float64:
        cells = [repr(cell) for cell in cells]
    return {"type": array.dtype.name, "shape": array.shape, "cells": cells}


def judge(model: Path) -> Json:
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    # Several threads, since they may add in another order. They must not spin on a busy machine.
    options.intra_op_num_threads = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
    tensors = json.loads(model.with_suffix(".json").read_bytes())
    inputs = {name: array_of(tensor) for name, tensor in tensors.items()}
    names = [output.name for output in session.get_outputs()]
    outputs = session.run(names, inputs)

    for n_rows in (0, 1):
        few = session.run(names, {name: rows[:n_rows] for name, rows in inputs.items()})
        for name, found, among_all in zip(names, few, outputs, strict=True):
            expected, where = among_all[:n_rows], f"`{name}` of {n_rows} rows"
            if found.shape != expected.shape:
                raise ValueError(f"{where} has the shape {found.shape}, not {expected.shape}")
            if found.dtype == np.float64:
                np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7, err_msg=where)
            else:
                np.testing.assert_array_equal(found, expected, err_msg=where)

    return {
        "inputs": [port.name for port in session.get_inputs()],
        "outputs": dict(zip(names, map(tensor_of, outputs), strict=True)),
        "metadata": session.get_modelmeta().custom_metadata_map,
    }


def main() -> None:
    for model in sorted(Path(sys.argv[1]).glob("*.onnx")):
        try:
            verdict = judge(model)
        except Exception as error:
            verdict = {"error": f"{type(error).__name__}: {error}"}
        model.with_suffix(".out.json").write_text(json.dumps(verdict))


if __name__ == "__main__":
    main()
