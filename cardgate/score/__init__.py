"""Advice on what to improve next: the gate's measurements in, a score document out. Nothing that decides imports it."""
