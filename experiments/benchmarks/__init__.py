"""Speed and memory, measured side by side within one run."""
