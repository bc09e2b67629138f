-- The tables that collecting.py fills. Integers are several times faster than text, so a document
-- is its number, a sentence is an offset into all texts laid end to end, and a concept, a PMID,
-- a DOI or a title is a 64-bit hash.

CREATE TABLE documents (
    document LONG, sentences INT, mentions INT, year INT, digest LONG,
    pmid LONG, doi LONG, title LONG
);
CREATE TABLE repeats (document LONG);

-- A spelling is a mention's type, id, name and text. It has a row for each concept that it names.
CREATE TABLE spellings (
    spelling LONG, concept LONG, key TEXT, type TEXT, id TEXT, name TEXT, text TEXT
);
CREATE TABLE abbreviations (low LONG, high LONG);

-- A mention's start and stop count from its sentence's offset.
CREATE TABLE mentions (document INT, sentence LONG, start INT, stop INT, spelling LONG);
CREATE TABLE sentences (document INT, sentence LONG, start LONG, stop LONG, is_list BOOL);

-- A row for each concept, or each pair, in each document.
CREATE TABLE occurrences (document INT, concept LONG, sentences INT, example LONG);
CREATE TABLE meetings (document INT, low LONG, high LONG, sentences INT, example LONG);

-- An example puts a sentence's number of concepts above its offset, so the least is the clearest.
CREATE MACRO example_of(sentence, concepts) AS (concepts << 48) | sentence;
CREATE MACRO sentence_of(example) AS example & ((1::LONG << 48) - 1);
