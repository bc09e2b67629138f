"""Usage: gram-cnn convert FILE... --output_format=FORMAT [--output=F]

Rewrites files, folders or standard input (-) in another format, and counts on standard error
whatever that format cannot hold.
"""

from gram_cnn.commands import output_flags


def main(arguments: list[str]) -> int:
    """Converts the inputs."""
    return output_flags.run(arguments)
