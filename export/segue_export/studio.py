"""A step of the studio network, which keeps up the memory that `segue_training.networks.memory` describes.

Inside the loop, each stream's value is its column of the scores. A node costs about as much as a small product, so
whatever follows from two tokens is looked up in a table.
"""

import numpy as np
from onnx import TensorProto

from segue.arrays import Array
from segue.encoding.conditioning import LAGS, LONGEST_LAG_STEPS
from segue_export.builder import Builder
from segue_export.layers import MICROSOFT, dense, linear
from segue_export.looping import Loop, Shapes, Values, drawn
from segue_training.networks import memory
from segue_training.networks.memory import CHORD, MOVE, NOTE_STREAMS, NOTES, PITCH, ROOT_MOVE, STREAMS, STRIKE
from segue_training.networks.studio import GATE_GAIN, LIKENESS_SIZE, Heads, StudioNetwork

FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64
GAP = STREAMS


def column_table(*streams: Array) -> Array:
    """[..., streams, 1], as the memory takes them in."""
    return np.stack(np.broadcast_arrays(*streams), axis=-1)[..., None].astype(np.int32)


class StudioLoop(Loop):
    """Beside the memory, it carries the last "step"'s columns [batch, streams, 1], and the last "pitch" and "chord"."""

    def __init__(self, network: StudioNetwork) -> None:
        super().__init__(network.shared, network.settings.units, network.sizes)
        self.network, self.tables = network, network.tables
        self.first = first = network.stream_columns.int().numpy(force=True)
        self.first_columns = {
            "history": first[:STREAMS, None],
            "notes": np.array([*first[[PITCH, MOVE, GAP]], 0], np.int32)[:, None],
            "gap": first[GAP:],
        }
        token = np.arange(self.sizes[0])
        self.struck = token >= STRIKE
        self.next_pitch = np.where(self.struck, token - STRIKE + 1, np.arange(self.tables.sizes[PITCH])[:, None])

    def memory_shapes(self) -> Shapes:
        return {
            "history": (STREAMS, LONGEST_LAG_STEPS),  # newest first, as are the notes
            "notes": (NOTE_STREAMS, NOTES),
            "gap": (1, 1),
            "bar_misses": (2, STREAMS * LAGS),
            "note_misses": (2, NOTE_STREAMS * NOTES),
        }

    def unpack_memory(self, graph: Builder, state: Values) -> Values:
        columns = {name: graph.Add(graph.Cast(state[name], to=INT32), n) for name, n in self.first_columns.items()}
        last = graph.Cast(graph.Gather(state["history"], 0, axis=2), to=INT64)
        pitch, chord = (graph.Gather(last, [stream], axis=1) for stream in (PITCH, CHORD))
        return state | columns | {"step": graph.Gather(columns["history"], [0], axis=2), "pitch": pitch, "chord": chord}

    def pack_memory(self, graph: Builder, carried: Values) -> list[str]:
        values = {name: graph.Cast(graph.Sub(carried[name], n), to=FLOAT) for name, n in self.first_columns.items()}
        return [values.get(name, carried[name]) for name in self.memory_shapes()]

    def told(self, graph: Builder, conditioning: str) -> Values:
        size, each_take = self.network.conditioning_size, graph.Concat(graph.Shape("forced", end=2), [1], axis=0)
        columns = graph.Unsqueeze(graph.Slice(conditioning, [0], [size], [1]), [1])
        _, beat, likeness = graph.split(columns, [size - LIKENESS_SIZE - 1, 1, LIKENESS_SIZE], axis=2)
        plan = linear(graph, "network.plan", "plan", bias=False)
        half_bars = graph.Mul(graph.Gather(conditioning, [0], axis=1), 8.0 * np.arange(1, LAGS + 1))
        return {
            "told": graph.Add(linear(graph, "network.conditioning", columns), plan),
            "beat": graph.Unsqueeze(graph.Expand(graph.Cast(graph.Mul(beat, 4.0), to=INT32), each_take), [3]),
            "likeness": graph.Reshape(graph.Expand(likeness, each_take), [0, 0, -1, LAGS]),
            "followers": graph.Sub(graph.Clip(graph.Cast(half_bars, to=INT64), 1, LONGEST_LAG_STEPS), 1),
        }

    def step(self, graph: Builder, given: Values, int8: bool) -> Values:
        given = given | self.looked_back(graph, given)
        scores, heard, after = self.predict(graph, given, int8)
        melody, chord, logits = self.sample(graph, scores, heard, given)
        played = {"tokens": graph.Concat(melody, chord, axis=1), "logits": logits}
        return after | played | self.remembered(graph, melody, chord, given)

    def looked_back(self, graph: Builder, given: Values) -> Values:
        """The streams at each lag, and the gap and beat that a note would have now."""
        offers = graph.Gather(given["history"], given["followers"], axis=2)
        return {"offers": offers, "timing": graph.Concat(given["gap"], given["beat"], axis=1)}

    def predict(self, graph: Builder, given: Values, int8: bool) -> tuple[str, str, Values]:
        """The scores, the way into the layer that hears the chord, and the LSTMs' state."""
        network, table = self.network, self.network.embeddings()[0].numpy(force=True)
        fit = graph.GatherND(column_table(len(table) + self.tables.fits), pair(graph, given["chord"], given["pitch"]))
        rows = graph.Concat(given["step"], given["gap"], fit, axis=1)
        rows = graph.Gather(np.vstack([table, network.last_fit.numpy(force=True)]), rows)
        misses = dense(graph, network, "misses", graph.Flatten(given["bar_misses"]), int8)
        below = graph.Sum(graph.ReduceSum(rows, [1, 2], keepdims=0), misses, given["told"])
        signal, after = self.recur(graph, graph.Unsqueeze(below, [0]), given, int8)
        signal = graph.Squeeze(signal, [0])

        kinds = graph.Gather(given["offers"], [0], axis=1)
        struck = graph.Gather(np.eye(STRIKE + 1, dtype=np.float32)[STRIKE], kinds)
        clues = graph.Concat(graph.Reshape(given["bar_misses"], [0, -1, LAGS]), given["likeness"], struck, axis=1)
        bars, found_in_bars = attend(graph, network.bars, dense(graph, network, "bars.query", signal, int8), clues)
        note_offers, timing = graph.split(given["notes"], [2, 2], axis=1)
        due = graph.Cast(graph.Equal(timing, given["timing"]), to=FLOAT)
        clues = graph.Concat(graph.Reshape(given["note_misses"], [0, -1, NOTES]), due, axis=1)
        notes, found_in_notes = attend(graph, network.notes, dense(graph, network, "notes.query", signal, int8), clues)

        signal = graph.Concat(below, signal, found_in_bars, found_in_notes, axis=1)
        signal = graph.Relu(dense(graph, network, "readout", signal, int8))
        gains = np.repeat([1, GATE_GAIN, GATE_GAIN, 1], network.output_sizes).astype(np.float32)
        scores, *gates, heard = graph.split(
            dense(graph, network, "output", signal, int8, gains), network.output_sizes, 1
        )
        sources = zip((network.bars, network.notes), gates, (bars, notes), (given["offers"], note_offers), strict=True)
        for heads, gate, attention, columns in sources:
            raised = graph.Flatten(graph.MatMul(graph.Reshape(gate, [0, -1, heads.heads]), attention))
            scores = graph.ScatterElements(scores, graph.Flatten(columns), raised, axis=1, reduction="add")
        return scores, heard, after

    def sample(self, graph: Builder, scores: str, heard: str, given: Values) -> tuple[str, str, str]:
        """The melody's token, the chord's, and the logits."""
        network, first, tables = self.network, self.first, self.tables

        def picked(values: str, columns: Array, row: str) -> str:
            return graph.GatherElements(values, graph.GatherND(columns.astype(np.int32), row), axis=1)

        widths = [STRIKE + 1, 1, tables.sizes[PITCH] - 1, *tables.sizes[MOVE:], 1]
        kinds, _, pitches, _, chords, _, holding = graph.split(scores, widths, axis=1)
        holds = graph.Mul(holding, graph.GatherND(network.holds.numpy(force=True), given["pitch"]))
        chord_logits = graph.Sum(chords, picked(scores, first[ROOT_MOVE] + tables.root_moves, given["chord"]), holds)
        chord = drawn(graph, chord_logits, given["chord_offsets"])

        fit = graph.Gather("network.fit", graph.GatherND(tables.fits, pair(graph, chord, given["pitch"])))
        heard = graph.Relu(graph.Sum(heard, fit, graph.GatherND(network.embeddings()[1].numpy(force=True), chord)))
        change = linear(graph, "network.melody_output", heard, bias=False)
        kind_change, pitch_change, fits = graph.split(change, network.melody_sizes, axis=1)
        by_move = picked(scores, first[MOVE] + tables.moves[:, STRIKE:], given["pitch"])
        pitches = graph.Sum(pitches, pitch_change, picked(fits, tables.fits[:, 1:], chord), by_move)
        others, strike = graph.split(graph.Add(kinds, kind_change), [STRIKE, 1], axis=1)
        melody_logits = graph.Concat(others, graph.Add(graph.LogSoftmax(graph.Mul(pitches, "focus")), strike), axis=1)
        melody = drawn(graph, melody_logits, given["melody_offsets"])
        return melody, chord, graph.Concat(melody_logits, chord_logits, axis=1)

    def remembered(self, graph: Builder, melody: str, chord: str, given: Values) -> Values:
        """The memory once the step is played. The notes and their tallies move on only if one was struck."""
        first, tables = self.first, self.tables

        def tallied(name: str, earlier: str, now: str, decays: str, worths: str) -> str:
            misses = graph.Reshape(graph.Cast(graph.Not(graph.Equal(earlier, now)), to=FLOAT), [0, 1, -1])
            return graph.Add(graph.Mul(given[name], decays), graph.Mul(misses, worths))

        def pushed(name: str, now: str) -> str:
            return graph.Concat(now, graph.Slice(given[name], [0], [-1], [2]), axis=2)

        def if_struck(rates: tuple[float, ...], otherwise: float) -> str:
            return graph.GatherND(np.where(self.struck[:, None], rates, otherwise)[..., None], melody)

        sung = pair(graph, given["pitch"], melody)
        pitch_and_move = graph.GatherND(column_table(first[PITCH] + self.next_pitch, first[MOVE] + tables.moves), sung)
        kind = graph.GatherND(column_table(np.minimum(np.arange(self.sizes[0]), STRIKE)), melody)
        chords = column_table(first[CHORD] + np.arange(self.sizes[1]), first[ROOT_MOVE] + tables.root_moves)
        step = graph.Concat(kind, pitch_and_move, graph.GatherND(chords, pair(graph, given["chord"], chord)), axis=1)
        note, struck = graph.Concat(pitch_and_move, given["timing"], axis=1), graph.Equal(kind, np.int32(STRIKE))
        longer = np.minimum(
            np.arange(first[GAP] + memory.LONGEST_GAP_STEPS + 1) + 1, first[GAP] + memory.LONGEST_GAP_STEPS
        )
        bar_rates = (graph.constant(np.array(rates)[:, None]) for rates in (memory.BAR_DECAYS, memory.BAR_WORTHS))
        note_rates = if_struck(memory.NOTE_DECAYS, 1), if_struck(memory.NOTE_WORTHS, 0)
        return {
            "history": pushed("history", step),
            "notes": graph.Where(struck, pushed("notes", note), given["notes"]),
            "gap": graph.Where(struck, first[GAP], graph.Gather(longer.astype(np.int32), given["gap"])),
            "bar_misses": tallied("bar_misses", given["offers"], step, *bar_rates),
            "note_misses": tallied("note_misses", given["notes"], note, *note_rates),
            "step": step,
            "pitch": graph.GatherND(self.next_pitch[..., None], sung),
            "chord": graph.Identity(chord),
        }


def pair(graph: Builder, row: str, column: str) -> str:
    return graph.Concat(row, column, axis=1)


def attend(graph: Builder, heads: Heads, query: str, clues: str) -> tuple[str, str]:
    weights, liking = graph.split(graph.Reshape(query, [0, heads.heads, -1]), [heads.clues, heads.places], axis=2)
    attention = graph.Softmax(graph.Add(graph.MatMul(weights, clues), liking))
    return attention, graph.Flatten(graph.FusedMatMul(attention, clues, transB=1, domain=MICROSOFT))
