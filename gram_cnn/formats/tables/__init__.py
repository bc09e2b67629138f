"""CSV, TSV and spreadsheets: a row is a document on reading, and a mention on writing."""
