"""Lead sheets as the tokens and conditioning that a model reads. Training and playing share all of it."""
