"""A report in; text, Markdown or a page out. These are views, and decide nothing."""
