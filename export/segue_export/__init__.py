"""From a checkpoint to a verified ONNX file: everything behind `export-onnx`."""
