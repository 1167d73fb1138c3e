"""A step of the studio network, which keeps up the memory that `segue_training.networks.memory` describes.

Inside the loop, each stream's value is its column of the scores, and so is the gap since the last note.
"""

import numpy as np
from onnx import TensorProto

from segue.encoding.conditioning import LAGS, LONGEST_LAG_STEPS
from segue_export.builder import Builder
from segue_export.layers import MICROSOFT, dense, linear
from segue_export.looping import Loop, Shapes, Values, drawn
from segue_training.networks import memory
from segue_training.networks.memory import CHORD, MOVE, NOTE_STREAMS, NOTES, PITCH, ROOT_MOVE, STREAMS, STRIKE
from segue_training.networks.studio import GATE_GAIN, LIKENESS_SIZE, Heads, StudioNetwork

FLOAT, INT32 = TensorProto.FLOAT, TensorProto.INT32
GAP = STREAMS


class StudioLoop(Loop):
    def __init__(self, network: StudioNetwork) -> None:
        super().__init__(network.shared, network.settings.units, network.sizes)
        self.network, self.first = network, network.stream_columns.int().numpy(force=True)
        self.first_columns = {
            "history": self.first[:STREAMS, None],
            "notes": np.array([*self.first[[PITCH, MOVE, GAP]], 0], np.int32)[:, None],
            "gap": self.first[GAP:],
        }

    def memory_shapes(self) -> Shapes:
        return {
            "history": (STREAMS, LONGEST_LAG_STEPS),  # newest first, as are the notes
            "notes": (NOTE_STREAMS, NOTES),
            "gap": (1,),
            "bar_misses": (2, STREAMS * LAGS),
            "note_misses": (2, NOTE_STREAMS * NOTES),
        }

    def unpack_memory(self, graph: Builder, state: Values) -> Values:
        columns = {
            name: graph.Add(graph.Cast(state[name], to=INT32), first) for name, first in self.first_columns.items()
        }
        return state | columns

    def pack_memory(self, graph: Builder, carried: Values) -> list[str]:
        values = {
            name: graph.Cast(graph.Sub(carried[name], first), to=FLOAT) for name, first in self.first_columns.items()
        }
        return [values.get(name, carried[name]) for name in self.memory_shapes()]

    def told(self, graph: Builder) -> Values:
        size, each_take = self.network.conditioning_size, graph.Concat(graph.Shape("forced", end=2), [1], axis=0)
        columns = graph.Unsqueeze(graph.Slice("conditioning", [0], [size], [1]), [1])
        _, beat, likeness = graph.split(columns, [size - LIKENESS_SIZE - 1, 1, LIKENESS_SIZE], axis=2)
        plan = linear(graph, "network.plan", "plan", bias=False)
        half_bars = graph.Mul(graph.Gather("conditioning", [0], axis=1), 8.0 * np.arange(1, LAGS + 1))
        return {
            "told": graph.Add(linear(graph, "network.conditioning", columns), plan),
            "beat": graph.Expand(graph.Cast(graph.Mul(beat, 4.0), to=INT32), each_take),
            "likeness": graph.Reshape(graph.Expand(likeness, each_take), [0, 0, -1, LAGS]),
            "followers": graph.Sub(graph.Clip(graph.Cast(half_bars, to=TensorProto.INT64), 1, LONGEST_LAG_STEPS), 1),
        }

    def step(self, graph: Builder, given: Values, int8: bool) -> Values:
        previous = graph.Gather(given["history"], 0, axis=2)
        offers = graph.Gather(given["history"], given["followers"], axis=2)
        scores, heard, after = self.predict(graph, previous, offers, given, int8)
        played, streams = self.sample(graph, scores, heard, previous, given)
        return after | played | self.remembered(graph, streams, offers, given)

    def predict(self, graph: Builder, previous: str, offers: str, given: Values, int8: bool) -> tuple[str, str, Values]:
        network = self.network
        rows = graph.Gather(network.embeddings()[0].numpy(force=True), graph.Concat(previous, given["gap"], axis=1))
        misses = dense(graph, network, "misses", graph.Flatten(given["bar_misses"]), int8)
        fits = np.pad(network.tables.fits, [(self.first[CHORD], 0), (self.first[PITCH], 0)]).astype(np.int32)
        pair = graph.Cast(graph.Gather(previous, [CHORD, PITCH], axis=1), to=TensorProto.INT64)
        last_fit = graph.Gather("network.last_fit", graph.GatherND(fits, pair))
        below = graph.Sum(graph.ReduceSum(rows, [1], keepdims=0), misses, given["told"], last_fit)
        signal, after = self.recur(graph, graph.Unsqueeze(below, [0]), given, int8)
        signal = graph.Squeeze(signal, [0])

        struck = graph.Cast(graph.Equal(graph.Slice(offers, [0], [1], [1]), np.int32(STRIKE)), to=FLOAT)
        clues = graph.Concat(graph.Reshape(given["bar_misses"], [0, -1, LAGS]), given["likeness"], struck, axis=1)
        bars, found_in_bars = attend(graph, network.bars, dense(graph, network, "bars.query", signal, int8), clues)
        note_offers, timing = graph.split(given["notes"], [2, 2], axis=1)
        due = graph.Equal(timing, graph.Unsqueeze(graph.Concat(given["gap"], given["beat"], axis=1), [2]))
        clues = graph.Concat(graph.Reshape(given["note_misses"], [0, -1, NOTES]), graph.Cast(due, to=FLOAT), axis=1)
        notes, found_in_notes = attend(graph, network.notes, dense(graph, network, "notes.query", signal, int8), clues)

        signal = graph.Concat(below, signal, found_in_bars, found_in_notes, axis=1)
        signal = dense(graph, network, "output", graph.Relu(dense(graph, network, "readout", signal, int8)), int8)
        gains = np.repeat([1, GATE_GAIN, GATE_GAIN, 1], network.output_sizes)
        scores, bar_gates, note_gates, heard = graph.split(graph.Mul(signal, gains), network.output_sizes, axis=1)
        for heads, gates, attention, columns in (
            (network.bars, bar_gates, bars, offers),
            (network.notes, note_gates, notes, note_offers),
        ):
            raised = graph.Flatten(graph.MatMul(graph.Reshape(gates, [0, -1, heads.heads]), attention))
            scores = graph.ScatterElements(scores, graph.Flatten(columns), raised, axis=1, reduction="add")
        return scores, heard, after

    def sample(self, graph: Builder, scores: str, heard: str, previous: str, given: Values) -> tuple[Values, list[str]]:
        """The tokens and logits, then the step's streams."""
        network, first, tables = self.network, self.first, self.network.tables

        def ways_on(table: np.ndarray, stream: int, moves: int) -> str:
            """The columns of the moves from the `stream`'s last value."""
            by_column = np.pad(table + first[moves], [(first[stream], 0), (0, 0)]).astype(np.uint8)
            return graph.Cast(graph.Gather(by_column, graph.Gather(previous, stream, axis=1)), to=INT32)

        kinds, _, pitches, _, chords, _, holding = graph.split(
            scores, [STRIKE + 1, 1, tables.sizes[PITCH] - 1, *tables.sizes[MOVE:], 1], axis=1
        )
        last_column = graph.Gather(previous, [PITCH], axis=1)
        last_pitch = graph.Cast(graph.Sub(last_column, first[PITCH]), to=TensorProto.INT64)
        root_moves, moves = ways_on(tables.root_moves, CHORD, ROOT_MOVE), ways_on(tables.moves, PITCH, MOVE)
        holds = graph.Mul(holding, graph.GatherND(network.holds.numpy(force=True), last_pitch))
        chord_logits = graph.Sum(chords, graph.GatherElements(scores, root_moves, axis=1), holds)
        chord = drawn(graph, chord_logits, given["chord_offsets"])

        fits = graph.GatherND(tables.fits, chord)
        fit = graph.GatherND("network.fit", graph.GatherElements(fits, last_pitch, axis=1))
        heard = graph.Relu(graph.Sum(heard, fit, graph.GatherND(network.embeddings()[1].numpy(force=True), chord)))
        change = linear(graph, "network.melody_output", heard, bias=False)
        kind_change, pitch_change, by_fit = graph.split(change, network.melody_sizes, axis=1)
        by_fit = graph.GatherElements(by_fit, graph.Slice(fits, [1], [2**31], [1]), axis=1)
        by_move = graph.GatherElements(scores, graph.Slice(moves, [STRIKE], [2**31], [1]), axis=1)
        others, strike = graph.split(graph.Add(kinds, kind_change), [STRIKE, 1], axis=1)
        pitch_logits = graph.Add(
            graph.LogSoftmax(graph.Mul(graph.Sum(pitches, pitch_change, by_fit, by_move), "focus")), strike
        )
        melody_logits = graph.Concat(others, pitch_logits, axis=1)
        melody = drawn(graph, melody_logits, given["melody_offsets"])

        token = np.arange(self.sizes[0], dtype=np.int32)
        pitch = graph.Gather(first[PITCH] + token - STRIKE + 1, melody)
        streams = [
            graph.Gather(np.minimum(token, STRIKE), melody),
            graph.Where(graph.Less(melody, STRIKE), last_column, pitch),
            graph.GatherElements(moves, melody, axis=1),
            graph.Gather(first[CHORD] + np.arange(self.sizes[1], dtype=np.int32), chord),
            graph.GatherElements(root_moves, chord, axis=1),
        ]
        logits = graph.Concat(melody_logits, chord_logits, axis=1)
        return {"tokens": graph.Concat(melody, chord, axis=1), "logits": logits}, streams

    def remembered(self, graph: Builder, streams: list[str], offers: str, given: Values) -> Values:
        """The memory once the step is played. The notes and their tallies move on only if one was struck."""

        def tallied(name: str, earlier: str, now: str, decays: str, worths: str) -> str:
            misses = graph.Reshape(graph.Cast(graph.Not(graph.Equal(earlier, now)), to=FLOAT), [0, 1, -1])
            return graph.Add(graph.Mul(given[name], decays), graph.Mul(misses, worths))

        def pushed(name: str, now: str) -> str:
            return graph.Concat(now, graph.Slice(given[name], [0], [-1], [2]), axis=2)

        def by_kind(struck: tuple[float, ...], otherwise: float) -> str:
            return graph.GatherND(np.array([[otherwise] * 2] * STRIKE + [struck], np.float32)[..., None], kind)

        kind, gaps = graph.Cast(streams[0], to=TensorProto.INT64), self.first[GAP]
        step = graph.Unsqueeze(graph.Concat(*streams, axis=1), [2])
        note = graph.Unsqueeze(graph.Concat(streams[PITCH], streams[MOVE], given["gap"], given["beat"], axis=1), [2])
        struck = graph.Equal(kind, STRIKE)
        longer = graph.Min(graph.Add(given["gap"], np.int32(1)), np.int32(gaps + memory.LONGEST_GAP_STEPS))
        bar_rates = (graph.constant(np.array(rates)[:, None]) for rates in (memory.BAR_DECAYS, memory.BAR_WORTHS))
        note_rates = by_kind(memory.NOTE_DECAYS, 1), by_kind(memory.NOTE_WORTHS, 0)
        return {
            "history": pushed("history", step),
            "notes": graph.Where(graph.Unsqueeze(struck, [2]), pushed("notes", note), given["notes"]),
            "gap": graph.Where(struck, gaps, longer),
            "bar_misses": tallied("bar_misses", offers, step, *bar_rates),
            "note_misses": tallied("note_misses", given["notes"], note, *note_rates),
        }


def attend(graph: Builder, heads: Heads, query: str, clues: str) -> tuple[str, str]:
    weights, liking = graph.split(graph.Reshape(query, [0, heads.heads, -1]), [heads.clues, heads.places], axis=2)
    attention = graph.Softmax(graph.Add(graph.MatMul(weights, clues), liking))
    return attention, graph.Flatten(graph.FusedMatMul(attention, clues, transB=1, domain=MICROSOFT))
