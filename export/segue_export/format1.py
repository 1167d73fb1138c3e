"""A step of the paper's network, and what the network with recall shares with it."""

from onnx import TensorProto

from segue_export.builder import Builder, Value
from segue_export.layers import dense, linear
from segue_export.looping import Loop, Shapes, Values, drawn
from segue_training.networks.paper import PaperNetwork
from segue_training.networks.recalling import RecallingNetwork


class PaperLoop(Loop):
    """It carries the "previous" step's tokens as columns of the logits, [batch, streams]; -1 is no token."""

    def __init__(self, network: PaperNetwork | RecallingNetwork) -> None:
        super().__init__(network.shared, network.settings.units, network.sizes)
        self.network = network
        self.table: Value = "network.table" if network.settings.embedding else network.table.numpy(force=True)

    def memory_shapes(self) -> Shapes:
        state = self.network.initial_state(1)
        return {"tokens": tuple(state.tokens.shape[1:]), "scores": tuple(state.scores.shape[1:])}

    def unpack_memory(self, graph: Builder, state: Values) -> Values:
        return {"previous": graph.Cast(graph.Sub(graph.Gather(state["tokens"], 0, axis=1), 1.0), to=TensorProto.INT64)}

    def pack_memory(self, graph: Builder, carried: Values) -> list[str]:
        return [graph.Add(graph.Cast(carried["previous"], to=TensorProto.FLOAT), 1.0)]

    def told(self, graph: Builder, conditioning: str) -> Values:
        if not self.network.conditioning:
            return {}
        columns = graph.Slice(conditioning, [0], [self.network.conditioning_size], [1])
        return {"told": linear(graph, "network.conditioning", columns)}

    def step(self, graph: Builder, given: Values, int8: bool) -> Values:
        signal = self.embedded(graph, graph.Add(given["previous"], 1), given)
        (logits, _, heard), after = self.outputs(graph, signal, given, int8)
        played = self.sample(graph, logits, heard, given)
        return after | played | {"previous": graph.Add(played["tokens"], self.network.first_columns.numpy())}

    def embedded(self, graph: Builder, rows: str, given: Values) -> str:
        signal = graph.ReduceSum(graph.Gather(self.table, rows), [1], keepdims=0)
        return graph.Add(signal, given["told"]) if "told" in given else signal

    def outputs(self, graph: Builder, below: str, given: Values, int8: bool) -> tuple[list[str], Values]:
        """The logits, the gates and the way into the layer that hears the chord, or "", then the LSTMs' state."""
        network = self.network
        signal, after = self.recur(graph, graph.Unsqueeze(below, [0]), given, int8)
        signal = graph.Squeeze(signal, [0])
        if network.readout:
            signal = graph.Relu(dense(graph, network, "readout", graph.Concat(below, signal, axis=1), int8))
        present = [size for size in network.output_sizes if size]
        pieces = graph.split(dense(graph, network, "output", signal, int8), present, axis=1)
        return [pieces.pop(0) if size else "" for size in network.output_sizes], after

    def sample(self, graph: Builder, logits: str, heard: str, given: Values) -> Values:
        melody_logits, chord_logits = graph.split(logits, self.sizes, axis=1)
        chord = drawn(graph, chord_logits, given["chord_offsets"])
        if heard:
            row = graph.GatherND("network.chord_table", graph.Add(chord, self.sizes[0]))
            change = linear(graph, "network.melody_output", graph.Relu(graph.Add(heard, row)), bias=False)
            melody_logits = graph.Add(melody_logits, change)
        melody = drawn(graph, melody_logits, given["melody_offsets"])
        return {
            "tokens": graph.Concat(melody, chord, axis=1),
            "logits": graph.Concat(melody_logits, chord_logits, axis=1),
        }
