"""Checks for an image from another tool: only what pixels alone can prove."""
