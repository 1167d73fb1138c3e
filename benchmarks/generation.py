"""The default model's sampling beside step loops on the same weights, and what int8 costs in test loss.

python -m benchmarks.generation
"""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import onnx
import onnxruntime
import torch

from segue.encoding.conditioning import conditioning, empty_scene
from segue.encoding.grid import Floats
from segue.model import DEFAULT_MODEL, Model, gumbel
from segue_export.builder import Builder
from segue_export.graph import each_step, unpack_state, whole_model, with_weights
from segue_export.layers import int8_linear
from segue_export.step import step_graph
from segue_training.checkpoint import Checkpoint, load_checkpoint
from segue_training.corpora.corpus import public_corpus
from segue_training.examples import example

BARS, ROUNDS = 8, 15
PYTORCH_GOALS = {1: "≥ 15x", 8: "≥ 8x", 64: ""}


def free_bars(model: Model) -> tuple[np.ndarray, Floats]:
    scene = empty_scene(model.vocabulary, BARS)
    return scene.tokens, conditioning(scene, model.info.conditioning)


def segue_loop(model: Model, takes: int) -> Callable[[], object]:
    return partial(model.run, model.initial_state(takes), *free_bars(model), rng=np.random.default_rng(0))


@torch.inference_mode()
def pytorch_loop(checkpoint: Checkpoint, told: torch.Tensor, takes: int) -> None:
    network = checkpoint.network
    state, pitches = network.initial_state(takes), network.sizes[0]
    for step in told[:, None, None]:
        logits, heard, state = network.predict(state.tokens[None, :, 0] - 1, step, state)
        chord = torch.multinomial(logits[0, :, pitches:].softmax(1), 1) + pitches
        melody = torch.multinomial(network.given_chord(logits, heard, chord[None])[0, :, :pitches].softmax(1), 1)
        state = network.after(state, torch.cat([melody, chord], 1))


def session(graph: Builder, inputs: dict[str, np.ndarray], outputs: list[str]) -> onnxruntime.InferenceSession:
    kinds = {name: (onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape) for name, array in inputs.items()}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = whole_model(graph, kinds, dict.fromkeys(outputs))
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def onnx_loops(checkpoint: Checkpoint, model: Model, takes: int) -> tuple[Callable[[], None], ...]:
    """A float32 graph of one step, called from Python: plainly, sampling in NumPy, and with Segue's sampling inside.

    As in Segue, noise and conditioning are prepared in bulk.
    """
    graph, network, (free, told) = with_weights(checkpoint), checkpoint.network, free_bars(model)
    carried, scanned = unpack_state(graph, network, model.info), each_step(graph, network)
    noise = partial(gumbel, np.random.default_rng(0), (len(free), takes, network.columns))
    given = {
        "state": model.initial_state(takes),
        "forced": free[:, None].repeat(takes, 1),
        "conditioning": told,
        "temperature": np.ones(free.shape, np.float32),
        "bias": np.zeros((len(free), network.columns), np.float32),
        "noise": noise(),
    }
    preparing = session(graph, given, [*carried.values(), *scanned.values()])

    def prepare() -> tuple[list[np.ndarray], list[tuple[np.ndarray, ...]]]:
        arrays = preparing.run(None, given | {"noise": noise()})
        return arrays[: len(carried)], list(zip(*arrays[len(carried) :], strict=True))

    graph, (start, steps) = with_weights(checkpoint), prepare()
    body = step_graph(graph, network, list(carried), list(scanned), int8=False)
    graph.constants |= {tensor.name: tensor for tensor in body.initializer}
    graph.nodes, names, outputs = list(body.node), [v.name for v in body.input], [v.name for v in body.output]
    shapes = dict(zip(names, (*start, *steps[0]), strict=True))
    with_sampling = session(graph, shapes, outputs)

    def sampling_inside() -> None:
        state, steps = prepare()
        for step in steps:
            state = with_sampling.run(None, dict(zip(names, (*state, *step), strict=True)))[: len(start)]

    # The same graph cut off at the chord's logits, and at the way into the layer that hears the chord.
    last = {node.op_type: index for index, node in enumerate(graph.nodes)}
    ends = [graph.nodes[last["ScatterElements"]].output[0], graph.nodes[last["Split"]].output[-1]]
    graph.nodes, tokens_at = graph.nodes[: last["ScatterElements"] + 1], list(carried).index("tokens")
    logits_only = session(graph, shapes, [*outputs[:tokens_at], *outputs[tokens_at + 1 : len(start)], *ends])
    chord_table, to_melody = network.chord_table.numpy(force=True), network.melody_output.weight.numpy(force=True).T

    def plain() -> None:
        state, steps = prepare()
        for step in steps:
            *state, logits, heard = logits_only.run(None, dict(zip(names, (*state, *step), strict=True)))
            noise = dict(zip(scanned, step, strict=True))
            chord = (logits + noise["offsets"]).argmax(2)
            change = np.maximum(heard + chord_table[chord], 0) @ to_melody
            melody = ((logits + noise["melody_offsets"])[..., : network.sizes[0]] + change).argmax(2)
            state.insert(tokens_at, np.concatenate([melody, chord]))

    return plain, sampling_inside


def one_product_loop(weights: int, steps: int, takes: int) -> Callable[[], object]:
    """The limit: a step that is nothing but one int8 product with as many weights."""
    graph, width = Builder(), 512
    body, matrix = Builder(graph), np.random.default_rng(0).standard_normal((weights // width, width), np.float32)
    body = body.subgraph("step", ["row"], [int8_linear(body, matrix, matrix[:, 0], "row")])
    given = {"rows": np.ones((steps, takes, width), np.float32)}
    return partial(session(graph, given, [graph.Scan("rows", body=body, num_scan_inputs=1)]).run, None, given)


def test_losses(checkpoint: Checkpoint, model: Model) -> list[float]:
    """In floats and in int8."""
    data = checkpoint.recipe.data
    examples = [example(piece, data, model.vocabulary) for piece in public_corpus(data).split("test")]
    played = ((model.run(model.initial_state(), *one[:2], int8=int8) for one in examples) for int8 in (False, True))
    return [-np.concatenate([piece.log_probs for piece in pieces]).mean() for pieces in played]


def main() -> None:
    torch.set_num_threads(1)
    model, checkpoint = Model(device="cpu"), load_checkpoint(DEFAULT_MODEL)
    told, network = torch.from_numpy(free_bars(model)[1]), checkpoint.network
    weights = sum(w.numel() for w in (*network.shared.parameters(), network.output.weight) if w.dim() == 2)
    print(
        "| Takes | Segue, µs a step | PyTorch | Goal | Plain ONNX Runtime | Goal | With sampling inside | The limit |"
    )
    print("|--:|--:|--:|---|--:|---|--:|--:|")
    for takes, goal in PYTORCH_GOALS.items():
        loops = [
            segue_loop(model, takes),
            partial(pytorch_loop, checkpoint, told, takes),
            *onnx_loops(checkpoint, model, takes),
            one_product_loop(weights, len(told), takes),
        ]
        seconds = [[timeit.timeit(loop, number=1) for loop in loops] for _ in range(ROUNDS)]
        ours, *others = np.min(seconds, axis=0) * 1e6 / len(told)
        pytorch, plain, inside, limit = (f"{other:.0f} ({other / ours:.{1 + (other < ours)}f}x)" for other in others)
        print(f"| {takes} | {ours:.0f} | {pytorch} | {goal} | {plain} | {goal and '≥ 2x'} | {inside} | {limit} |")
    floats, int8 = test_losses(checkpoint, model)
    print(f"\nThe limit is one int8 product of {weights:,} weights.")
    print(f"Test loss: {floats:.5f} in floats, {int8:.5f} in int8 ({int8 / floats - 1:+.2%}; the goal is under 1%).")


if __name__ == "__main__":
    main()
