"""Filling in stretches of a lead sheet: every job is this, with different stretches."""
