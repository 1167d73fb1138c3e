"""Trains every model of docs/paper.md, and writes that page's tables and figures."""
