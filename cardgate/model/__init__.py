"""The frozen types that cross stages."""
