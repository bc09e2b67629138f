"""One module for each subcommand, with `main(arguments) -> exit status`. Flags live only here."""
