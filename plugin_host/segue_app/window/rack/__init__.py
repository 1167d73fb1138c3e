"""The rack's panel."""
