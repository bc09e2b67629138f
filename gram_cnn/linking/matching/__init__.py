"""Links mentions to the concepts of one vocabulary, in three steps.

`candidates` finds the concepts that a mention could name, `evidence` weighs what speaks for each,
and `choice` takes the likeliest, with the help of the document's other mentions.
"""
