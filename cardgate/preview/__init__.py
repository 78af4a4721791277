"""Saved files and a browser's requests in; pictures from the output folder and news of changed posts out."""
