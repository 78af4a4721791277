"""Finds by experiment what makes a rejected card pass, and how much a template holds."""
