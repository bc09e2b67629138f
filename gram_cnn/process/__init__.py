"""This process: its cores, its forks, and how it starts TensorFlow."""
