"""What the server refuses."""

MAX_BODY_BYTES = 10_000_000
MAX_TEXTS = 10_000
MAX_WAITING_BYTES = 40 * MAX_BODY_BYTES

STATEMENT = f"A request holds at most {MAX_BODY_BYTES:,} bytes and {MAX_TEXTS:,} texts."
