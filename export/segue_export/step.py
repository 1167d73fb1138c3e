"""One step of the network with its sampling: the body of the graph's loop.

Every node here runs on every step, so whatever can be done for all steps at once is left to graph.py.
Tokens are [streams, batch] columns of the logits. A network with recall has one spare column, the last, which
is where the gates of NOTHING (-1) go.
"""

import numpy as np
import onnx
from onnx import TensorProto
from torch import nn

from segue.encoding.grid import Ints
from segue_export.builder import Builder
from segue_export.layers import int8_linear, linear, lstm_step
from segue_training.networks.degrees import Degrees
from segue_training.networks.network import Network
from segue_training.networks.recall import Recall


def step_graph(
    parent: Builder, network: Network, carried: list[str], scanned: list[str], int8: bool
) -> onnx.GraphProto:
    """Takes the values named in `carried` and `scanned`; gives the carried ones, the tokens and the logits."""
    graph = Builder(parent)
    given = {name: graph.fresh(name) for name in (*carried, *scanned)}
    after: dict[str, str] = {}
    table = "network.table" if network.settings.embedding else network.table.numpy(force=True)

    if network.recall:
        slots, strengths, after["history"], after["scores"] = recall(graph, network.recall, given)
        if network.comparison:
            agreements = graph.Equal(graph.Unsqueeze(slots, [1]), graph.Unsqueeze(slots, [2]))
            agreements = graph.Reshape(agreements, [1, -1, network.slots * (1 + network.heads)])
            strengths = graph.Concat(strengths, graph.Cast(agreements, to=TensorProto.FLOAT), axis=2)
        slots = graph.Reshape(slots, [1, -1, network.slots])
        first_rows = 1 + (1 + network.all_columns) * np.arange(1 + network.heads, dtype=np.int32).repeat(
            network.streams
        )
        read = slots
        if network.degrees:
            keys = key(graph, network.degrees, after["history"])
            degrees = graph.Gather(network.degrees.table.int().numpy(force=True), keys)
            read = graph.GatherElements(degrees, slots, axis=2)
        signal = graph.ReduceSum(graph.Gather(table, graph.Add(read, first_rows)), [2], keepdims=0)
        if network.degrees:
            signal = graph.Add(signal, graph.Gather("network.key_table", keys))
    else:
        nothing_last = graph.Gather(table, np.roll(np.arange(1 + network.columns), -1))
        signal = graph.ReduceSum(graph.Gather(nothing_last, given["tokens"]), [0])
    if network.conditioning:
        signal = graph.Add(signal, given["conditioning"])
    if network.comparison:
        signal = graph.Add(signal, linear(graph, "network.comparison", strengths))
    elif network.recall:
        signal = graph.Concat(signal, strengths, axis=2)
    below = signal

    for layer, lstm in enumerate(network.shared):
        assert isinstance(lstm, nn.LSTM)
        names = [f"hidden{layer}", f"cell{layer}"]
        state = lstm_step(graph, lstm, f"network.shared.{layer}", signal, [given[name] for name in names], int8)
        after.update(zip(names, state, strict=True))
        signal = state[0]

    if network.readout:
        both = graph.Concat(below, signal, axis=2)
        weight, bias = (tensor.numpy(force=True) for tensor in network.readout.parameters())
        signal = graph.Relu(int8_linear(graph, weight, bias, both) if int8 else linear(graph, "network.readout", both))
    logits, gates, heard = outputs(graph, network, signal, int8)
    if network.degrees:
        logits = graph.GatherElements(logits, degrees, axis=2)
    if network.recall:
        logits = graph.ScatterElements(logits, slots, gates, axis=2, reduction="add")
    if network.moves is not None:
        ways = moves_from(graph, network.moves.numpy(force=True), network.sizes, given["tokens"])
        logits = graph.Add(
            graph.Slice(logits, [0], [network.columns + 1], [2]), graph.GatherElements(logits, ways, axis=2)
        )
    tokens = graph.ArgMax(graph.Add(logits, given["offsets"]), axis=2, keepdims=0)
    if network.settings.melody_given_chord:
        heard = graph.Relu(graph.Add(heard, graph.Gather("network.chord_table", tokens)))
        spare = network.sizes[1] + bool(network.recall)
        to_melody = graph.Pad(graph.Transpose("network.melody_output.weight"), [0, 0, 0, spare])
        logits = graph.Add(logits, graph.MatMul(heard, to_melody))
        melody = graph.ArgMax(graph.Add(logits, given["melody_offsets"]), axis=2, keepdims=0)
        tokens = graph.Concat(melody, tokens, axis=0)
    after["tokens"] = tokens
    if network.moves is not None:
        made = graph.GatherElements(graph.Transpose(graph.Squeeze(ways, [0])), tokens, axis=0)
        after["tokens"] = graph.Concat(tokens, made, axis=0)
    return graph.subgraph("step", list(given.values()), [*(after[n] for n in carried), graph.Identity(tokens), logits])


def key(graph: Builder, degrees: Degrees, history: str) -> str:
    """[1, batch]."""
    heard = graph.Gather(degrees.evidence.numpy(force=True), graph.Slice(history, [0, 0], [degrees.steps, 2], [1, 2]))
    totals = graph.Add(graph.ReduceSum(heard, [1, 2], keepdims=0), degrees.prior.numpy(force=True)[None, None])
    return graph.ArgMax(totals, axis=2, keepdims=0)


def moves_from(graph: Builder, moves: Ints, sizes: tuple[int, ...], previous: str) -> str:
    """[1, batch, columns and the spare one]: the move that leads to each from the `previous` tokens."""
    tables = np.split(np.pad(moves, [(0, 0), (0, 1)]), sizes[:1], axis=1)
    return graph.Concat(*(graph.Gather(t, graph.Gather(previous, [part])) for part, t in enumerate(tables)), axis=2)


def outputs(graph: Builder, network: Network, signal: str, int8: bool) -> list[str]:
    """The logits, the gates and the way into the layer that hears the chord; "" for what the network lacks."""
    sizes, rows = list(network.output_sizes), np.arange(sum(network.output_sizes))
    if network.recall:
        sizes[0], rows = sizes[0] + 1, np.insert(rows, sizes[0], 0)
    if int8:
        weight, bias = (tensor.numpy(force=True)[rows] for tensor in (network.output.weight, network.output.bias))
        signal = int8_linear(graph, weight, bias, signal)
    else:
        signal = linear(graph, "network.output", signal)
        signal = graph.Gather(signal, rows, axis=2) if network.recall else signal
    present = [size for size in sizes if size]
    pieces = graph.split(signal, present, axis=2) if len(present) > 1 else [signal]
    return [pieces.pop(0) if size else "" for size in sizes]


def recall(graph: Builder, recall: Recall, given: dict[str, str]) -> tuple[str, str, str, str]:
    """The previous and recalled tokens [batch, 1 + heads, parts], the strengths, and the new history and scores.

    Here the scores are [batch, reach, heads].
    """
    decay, weights, prior, scale = (
        buffer.numpy(force=True).reshape(recall.heads, -1).T
        for buffer in (recall.decay, recall.weights, recall.prior, recall.scale)
    )
    previous = graph.Cast(graph.Transpose(given["tokens"]), to=TensorProto.INT32)
    previous = graph.Unsqueeze(previous, [1])
    older = graph.Slice(given["history"], [0], [-1], [1])
    history = graph.Concat(previous, older, axis=1)
    followers = given["followers"] if recall.by_bar else recall.stride_steps * np.arange(1, recall.reach + 1) - 1
    earlier = graph.Gather(older, followers, axis=1)
    matches = graph.MatMul(graph.Cast(graph.Equal(earlier, previous), to=TensorProto.FLOAT), weights)
    scores = graph.Add(graph.Mul(given["scores"], decay.repeat(recall.reach, 0)), matches)
    best = graph.ArgMax(graph.Add(scores, prior), axis=1)
    places = graph.Reshape(best, [-1, recall.heads, 1])
    found = (
        graph.GatherND(scores, places, batch_dims=1) if recall.compared else graph.GatherElements(scores, best, axis=1)
    )
    strengths = graph.Reshape(graph.Mul(found, scale), [1, -1, recall.heads ** (1 + recall.compared)])
    recalled = graph.GatherND(history, graph.Gather(followers, places), batch_dims=1)
    return graph.Concat(previous, recalled, axis=1), strengths, history, scores
