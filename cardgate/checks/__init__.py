"""One file for each check: evidence in; a measurement, its threshold and findings out.

Each check also knows how to spoil evidence, so that the gate can watch it fail. `registry` lists them.
"""
