"""Fits the weights in runtime/segue/hearing/data."""
