"""The data model, errors and small pure rules that every other package uses."""
