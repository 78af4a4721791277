"""Evidence, reports and approved looks on disk. Writes are atomic, and reads stay inside their folder."""
