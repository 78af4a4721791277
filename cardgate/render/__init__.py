"""Posts in, pages out: each slide at each size as HTML, with what the gate needs to know about it."""

from cardgate.render.renderer import Renderer

__all__ = ["Renderer"]
