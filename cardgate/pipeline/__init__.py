"""The only package that knows the order of the stages. One module for each command."""
