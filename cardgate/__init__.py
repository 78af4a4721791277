"""Render social cards, measure their pixels, and publish only what passes."""

VERSION = "0.2.0"
