"""The harmonizer's part of the graph, which reads the end of each step's conditioning."""

import numpy as np

from segue.encoding.surroundings import FACTS, PITCH_CHANNELS, SURROUNDINGS_SIZE
from segue_export.builder import Builder
from segue_export.layers import linear
from segue_training.networks.harmonizer import Harmonizer, Member, fast_convolution


def chord_guesses(graph: Builder, harmonizer: Harmonizer | None, steps: str) -> str:
    """[steps, harmony tokens + 1]. All zeros, at no cost, when no step has surroundings."""
    if harmonizer is None:
        return graph.ConstantOfShape(graph.Concat(steps, [0], axis=0))
    members = {f"harmonizer.{name}": part for name, part in harmonizer.named_modules() if isinstance(part, Member)}
    width = 12 * next(iter(members.values())).qualities.out_features + 2
    asked, unasked = Builder(graph), Builder(graph)
    zeros = unasked.ConstantOfShape(unasked.Concat(steps, [width], axis=0))
    any_asked = graph.Greater(graph.ReduceMax(graph.Gather("conditioning", -SURROUNDINGS_SIZE, axis=1)), 0.0)
    logits = asked.Mean(*(forward(asked, member, name) for name, member in members.items()))
    return graph.If(
        any_asked,
        then_branch=asked.subgraph("asked", [], [logits]),
        else_branch=unasked.subgraph("unasked", [], [zeros]),
    )


def forward(graph: Builder, member: Member, prefix: str) -> str:
    analysis, synthesis = (matrix.numpy() for matrix in fast_convolution())

    def through(matrix: np.ndarray, values: str, channels: int) -> str:
        return graph.Reshape(graph.MatMul(matrix, graph.Flatten(values)), [len(matrix), -1, channels])

    row = graph.Slice("conditioning", [-SURROUNDINGS_SIZE], [2**31], [1])
    facts, pitches = graph.split(row, [FACTS, 12 * PITCH_CHANNELS], axis=1)
    signal = graph.Transpose(graph.Reshape(pitches, [-1, PITCH_CHANNELS, 12]), perm=[2, 0, 1])
    for index, layer in enumerate(member.layers):
        name, (_, inputs, outputs) = f"{prefix}.layers.{index}", layer.get_parameter("weight").shape
        products = graph.MatMul(through(analysis, signal, inputs), through(analysis, f"{name}.weight", outputs))
        told = graph.Add(linear(graph, f"{prefix}.facts.{index}", facts, bias=False), f"{name}.bias")
        change = graph.Relu(graph.Add(through(synthesis, products, outputs), told))
        signal = graph.Add(signal, change) if index and inputs == outputs else change
    no_chord, new = graph.split(linear(graph, f"{prefix}.whole", graph.ReduceMean(signal, [0], keepdims=0)), [1, 1], 1)
    chords = graph.Flatten(graph.Transpose(linear(graph, f"{prefix}.qualities", signal), perm=[1, 0, 2]))
    return graph.Concat(no_chord, chords, new, axis=1)
