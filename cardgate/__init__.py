"""Render social cards, measure their pixels, and publish only what passes."""
