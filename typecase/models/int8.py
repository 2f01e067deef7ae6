"""Builds a transformer's layers as an ONNX graph whose large products are of 8-bit integers."""

from collections.abc import Callable
from tempfile import NamedTemporaryFile
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from typecase.models import Model, json_file
from typecase.network import disable_telemetry

Floats = NDArray[np.float32]
Rounding = Literal["none", "by sequence", "by token"]
"""How a layer's input is scaled to integers. By token is slower, but one large value then costs no other token bits."""
STATES = "states"
"""The name of a graph's input, which is one sequence. There is no batch, so no answer depends on its neighbours."""

# Without VNNI, a processor adds two products of an input (up to 255) and a weight in 16 bits, and would clip the sum of
# larger weights. Within this range every processor's sums are exact.
_LARGEST_WEIGHT = 64
_RUNTIME = "com.microsoft"
_OPSETS, _IR_VERSION = {"": 20, _RUNTIME: 1}, 9
_TINY = np.float32(1e-12)


class Linear(NamedTuple):
    """A linear layer, whose weight has a row for each input and a column for each output."""

    weight: Floats
    bias: Floats


class Weights:
    """The tensors of a model's `model.safetensors`, which are read as they are asked for."""

    def __init__(self, model: Model, architecture: str) -> None:
        from safetensors import safe_open

        self.config = json_file(model, "config.json")
        if (found := self.config.get("model_type")) != architecture or self.config.get("hidden_act") != "gelu":
            raise ValueError(f"`int8:` takes only the standard {architecture} here, and this is {found}")
        self._file: Any = safe_open(f"{model.folder}/model.safetensors", "np")
        names = self._file.keys()  # type: ignore[no-untyped-call]
        # A model with a head has its body under the architecture's name.
        self._names = {name.removeprefix(f"{architecture}."): name for name in names}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._names:
            raise ValueError(f"it has no {name}, so it was made for another task, or `int8:` cannot take its form")
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def layer(self, name: str) -> Linear:
        """Return a layer's weight and bias."""
        return Linear(self[f"{name}.weight"].T, self[f"{name}.bias"])

    def rows(self, name: str, indexes: list[int]) -> Floats:
        """Return some rows of a tensor. A multilingual vocabulary would take 400 MB of each worker if read whole."""
        table = self._file.get_slice(self._names[name])
        return np.concatenate([table[index : index + 1] for index in indexes], dtype=np.float32)


class Graph:
    """An ONNX graph in the making. Each method adds nodes, and returns the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        """Add one node. An input is the name of an earlier result, or a constant."""
        from onnx import helper, numpy_helper

        names = []
        for each in inputs:
            if not isinstance(each, str):
                self._constants.append(numpy_helper.from_array(np.asarray(each), f"constant{len(self._constants)}"))
            names.append(each if isinstance(each, str) else self._constants[-1].name)
        self._nodes.append(helper.make_node(operator, names, [result := f"result{len(self._nodes)}"], **attributes))
        return result

    def linear(self, states: str, layer: Linear, rounding: Rounding) -> str:
        """Apply a linear layer. The weights of each output are rounded on a scale of their own."""
        if rounding == "none":
            return self.add("Add", self.add("MatMul", states, layer.weight), layer.bias)
        steps = np.maximum(np.abs(layer.weight).max(axis=0), _TINY) / np.float32(_LARGEST_WEIGHT)
        rounded = np.rint(layer.weight / steps).astype(np.int8), steps, np.int8(0)
        if rounding == "by sequence":
            return self.add("DynamicQuantizeMatMul", states, *rounded, layer.bias, domain=_RUNTIME)
        peaks = self.add("Max", self.add("ReduceMax", self.add("Abs", states), np.array([-1])), _TINY)
        product = self.add("DynamicQuantizeMatMul", self.add("Div", states, peaks), *rounded, domain=_RUNTIME)
        return self.add("Add", self.add("Mul", product, peaks), layer.bias)

    def attention(self, queries: str, keys: str, values: str, heads: int) -> str:
        return self.add("MultiHeadAttention", queries, keys, values, num_heads=heads, domain=_RUNTIME)

    def compiled(self, result: str, width: int) -> Callable[[Floats], Floats]:
        """Return a function from a sequence's states to `result`. It runs on one thread."""
        disable_telemetry()
        import onnxruntime  # type: ignore[import-untyped]
        from onnx import TensorProto, helper

        given = helper.make_tensor_value_info(STATES, TensorProto.FLOAT, [1, "tokens", width])
        made = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", [given], [made], self._constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        saved = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # A session that is made from bytes keeps them, which would hold every weight twice.
        with NamedTemporaryFile(prefix="typecase-", suffix=".onnx") as file:
            file.write(saved)
            file.flush()
            session = onnxruntime.InferenceSession(file.name, options, providers=["CPUExecutionProvider"])
        return lambda states: np.asarray(session.run(None, {STATES: states[None]})[0][0])
