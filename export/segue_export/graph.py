"""The whole ONNX graph: the state is unpacked, the steps are scanned in int8 or floats, and the results packed."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import TensorProto, helper

from segue.encoding.surroundings import SURROUNDINGS_SIZE
from segue.errors import SegueError
from segue.model_info import CHECKSUM_KEY, ModelInfo, checksum
from segue_export.builder import Builder
from segue_export.harmonizer import chord_hints
from segue_export.layers import MICROSOFT, linear
from segue_export.step import step_graph
from segue_training.checkpoint import Checkpoint
from segue_training.networks.network import Network

OPSET, IR_VERSION = 18, 9
FORCED_OFFSET = 1e30

Kind = tuple[int, Sequence[str | int]]  # a tensor's type and shape


def describe(checkpoint: Checkpoint, name: str) -> ModelInfo:
    recipe, network = checkpoint.recipe, checkpoint.network
    if recipe.data.parts != ("melody", "harmony") or network.separate:
        raise SegueError("Only a network of melody and harmony, without separate layers, can be exported.")
    looks_ahead, has_harmonizer = "ahead" in recipe.data.conditioning, checkpoint.harmonizer is not None
    return ModelInfo(
        name=name,
        jobs=("continue", "melody", "new", *(("harmonize", "redo", "live") if looks_ahead and has_harmonizer else ())),
        credits=checkpoint.credits,
        vocabulary=checkpoint.vocabulary,
        conditioning=recipe.data.conditioning,
        conditioning_size=network.conditioning_size + SURROUNDINGS_SIZE * has_harmonizer,
        has_harmonizer=has_harmonizer,
        state={part: tuple(tensor.shape[1:]) for part, tensor in network.initial_state(1)._asdict().items()},
        recipe=recipe.model_dump(mode="json"),
        metrics=checkpoint.metrics,
    )


def with_weights(checkpoint: Checkpoint) -> Builder:
    """A new graph that holds the weights under PyTorch's names, for fine-tuning."""
    graph = Builder()
    for name, tensor in checkpoint.modules.state_dict().items():
        graph.constant(tensor.numpy(force=True), name)
    return graph


def build(checkpoint: Checkpoint, name: str) -> onnx.ModelProto:
    graph, network, info = with_weights(checkpoint), checkpoint.network, describe(checkpoint, name)
    graph.constant(True, "int8")
    carried, scanned = unpack_state(graph, network, info), each_step(graph, network)

    def loop(int8: bool) -> onnx.GraphProto:
        branch = Builder(graph)
        body = step_graph(branch, network, list(carried), list(scanned), int8)
        inputs = (*carried.values(), *scanned.values())
        results = branch.outputs(len(carried) + 2, "Scan", *inputs, body=body, num_scan_inputs=len(scanned))
        return branch.subgraph("int8" if int8 else "floats", [], results)

    *after, columns, logits = graph.outputs(
        len(carried) + 2, "If", "int8", then_branch=loop(True), else_branch=loop(False)
    )
    logits = graph.Slice(graph.Squeeze(logits, [1]), [0], [network.columns], [2])
    columns = graph.Transpose(columns, perm=[0, 2, 1])
    parts = graph.split(logits, network.sizes, axis=2)
    totals = graph.Concat(*(graph.LogSoftmax(part) for part in parts), axis=2)
    state_size = sum(int(np.prod(shape)) for shape in info.state.values())
    state = pack_state(graph, network, dict(zip(carried, after, strict=True)))
    hints = chord_hints(graph, checkpoint.harmonizer, graph.Shape("forced", end=1))
    results: dict[str, tuple[str, int, list[str | int]]] = {
        "tokens": (graph.Sub(columns, network.first_columns.numpy()), TensorProto.INT64, ["steps", "batch", 2]),
        "log_probs": (graph.GatherElements(totals, columns, axis=2), TensorProto.FLOAT, ["steps", "batch", 2]),
        "next_state": (state, TensorProto.FLOAT, ["batch", state_size]),
        "logits": (logits, TensorProto.FLOAT, ["steps", "batch", network.columns]),
        "chord_hints": (hints, TensorProto.FLOAT, ["steps", "hints"]),
    }
    for output, (value, *_) in results.items():
        graph.outputs([output], "Identity", value)
    inputs: dict[str, Kind] = {
        "state": (TensorProto.FLOAT, ["batch", state_size]),
        "forced": (TensorProto.INT64, ["steps", "batch", 2]),
        "conditioning": (TensorProto.FLOAT, ["steps", info.conditioning_size]),
        "temperature": (TensorProto.FLOAT, ["steps", 2]),
        "bias": (TensorProto.FLOAT, ["steps", network.columns]),
        "noise": (TensorProto.FLOAT, ["steps", "batch", network.columns]),
        "int8": (TensorProto.BOOL, []),
    }
    model = whole_model(graph, inputs, {name: result[1:] for name, result in results.items()})
    helper.set_model_props(model, info.to_metadata())
    model.metadata_props.add(key=CHECKSUM_KEY, value=checksum(model.SerializeToString()))
    return model


def whole_model(graph: Builder, inputs: Mapping[str, Kind], outputs: Mapping[str, Kind | None]) -> onnx.ModelProto:
    ins, outs = (
        [
            helper.make_tensor_value_info(name, *kind) if kind else helper.make_empty_tensor_value_info(name)
            for name, kind in values.items()
        ]
        for values in (inputs, outputs)
    )
    whole = helper.make_graph(graph.nodes, "segue", ins, outs, list(graph.constants.values()))
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(MICROSOFT, 1)]
    return helper.make_model(whole, opset_imports=opsets, ir_version=IR_VERSION, producer_name="segue")


def each_step(graph: Builder, network: Network) -> dict[str, str]:
    """What the loop reads at each step, worked out for all steps at once.

    A part's token is the argmax of the logits plus its offsets, [parts, batch, columns]: the bias, the noise times
    the temperature, minus infinity outside the part's own columns, and a huge number on a forced token.
    """
    part_of_column = np.repeat(np.arange(2), network.sizes)
    temperature = graph.Unsqueeze(graph.Gather("temperature", part_of_column, axis=1), [1])
    offsets = graph.Add(graph.Mul("noise", temperature), graph.Unsqueeze("bias", [1]))
    if network.recall:
        offsets, part_of_column = graph.Pad(offsets, [0, 0, 0, 0, 0, 1]), np.append(part_of_column, -1)
    outside = np.where(part_of_column == np.arange(2)[:, None, None], 0, -np.inf)
    offsets = graph.Add(graph.Unsqueeze(offsets, [1]), outside)
    forced = graph.Unsqueeze(graph.Transpose("forced", perm=[0, 2, 1]), [3])
    columns = graph.Add(graph.Max(forced, 0), network.first_columns.numpy()[:, None, None])
    pushes = graph.Where(graph.Less(forced, 0), -np.inf, FORCED_OFFSET)
    scanned = {"offsets": graph.ScatterElements(offsets, columns, pushes, axis=3, reduction="max")}
    if network.settings.melody_given_chord:
        scanned["melody_offsets"], scanned["offsets"] = graph.split(scanned["offsets"], [1, 1], axis=1)
    if network.conditioning:
        told = graph.Slice("conditioning", [0], [network.conditioning_size], [1])
        scanned["conditioning"] = linear(graph, "network.conditioning", told)
    if network.recall and network.recall.by_bar:
        distances = 16.0 * np.arange(1, network.recall.reach + 1)
        lags = graph.Cast(graph.Mul(graph.Gather("conditioning", [0], axis=1), distances), to=TensorProto.INT64)
        scanned["followers"] = graph.Sub(graph.Clip(lags, 1, network.recall.memory_steps - 1), 1)
    return scanned


def unpack_state(graph: Builder, network: Network, info: ModelInfo) -> dict[str, str]:
    shapes = {part: shape for part, shape in info.state.items() if all(shape)}
    flat = graph.split("state", [int(np.prod(shape)) for shape in shapes.values()], axis=1)
    state = {part: graph.Reshape(row, [-1, *shapes[part]]) for part, row in zip(shapes, flat, strict=True)}
    carried = {
        f"{part}{layer}": graph.Reshape(graph.Gather(state[part], layer, axis=1), [1, -1, network.settings.units])
        for part in ("hidden", "cell")
        for layer in range(len(network.shared))
    }
    tokens = graph.Sub(state["tokens"], 1.0)
    carried["tokens"] = graph.Cast(graph.Transpose(graph.Gather(tokens, 0, axis=1)), to=TensorProto.INT64)
    if network.recall:
        carried["history"] = graph.Cast(graph.Slice(tokens, [1], [2**31], [1]), to=TensorProto.INT32)
        carried["scores"] = graph.Transpose(state["scores"], perm=[0, 2, 1])
    return carried


def pack_state(graph: Builder, network: Network, carried: dict[str, str]) -> str:
    layers = [f"{part}{layer}" for part in ("hidden", "cell") for layer in range(len(network.shared))]
    rows = [graph.Squeeze(carried[name], [0]) for name in layers]
    tokens = [graph.Transpose(carried["tokens"]), *([graph.Flatten(carried["history"])] if network.recall else [])]
    rows += [graph.Add(graph.Cast(row, to=TensorProto.FLOAT), 1.0) for row in tokens]
    if network.recall:
        rows.append(graph.Flatten(graph.Transpose(carried["scores"], perm=[0, 2, 1])))
    return graph.Concat(*rows, axis=1)
