"""The evidence cache and the export to `out/`. Writes are atomic, and reads stay inside their folder."""
