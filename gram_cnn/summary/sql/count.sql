-- Adds the documents up into ranked tables of concepts and pairs.

DELETE FROM documents WHERE document IN (FROM repeats);
DELETE FROM mentions WHERE document IN (FROM repeats);
DELETE FROM sentences WHERE document IN (FROM repeats);
DELETE FROM occurrences WHERE document IN (FROM repeats);
DELETE FROM meetings WHERE document IN (FROM repeats);

CREATE TABLE uses AS
SELECT concept, key, type, id, name, text, sum(uses)::LONG AS uses
FROM spellings JOIN (SELECT spelling, count(*) AS uses FROM mentions GROUP BY ALL) USING (spelling)
GROUP BY ALL;
CREATE VIEW texts AS SELECT concept, text, sum(uses) AS uses FROM uses GROUP BY ALL;

-- A concept takes its commonest type, and there the id and the name of its commonest spelling.
CREATE TEMP TABLE labels AS
SELECT concept, key, type, id, if(name = '', text, name) AS name,
    sum(uses) OVER (PARTITION BY concept)::LONG AS mentions
FROM (SELECT *, sum(uses) OVER (PARTITION BY concept, type) AS uses_of_type FROM uses) AS typed
QUALIFY 1 = row_number() OVER (
    PARTITION BY concept
    ORDER BY uses_of_type DESC, type, typed.name = '', uses DESC, text, id, typed.name
);

CREATE TABLE concepts AS
SELECT row_number() OVER (ORDER BY documents DESC, mentions DESC, name, key) AS rank, *
FROM labels JOIN (
    SELECT concept, count(*) AS documents, sum(sentences)::LONG AS sentences
    FROM occurrences GROUP BY concept HAVING documents >= getvariable('min_documents')
) USING (concept);

-- Patients, mice and rats are named with everything, and so is a species with no id.
CREATE TEMP TABLE sides AS
SELECT concept, rank, type, sentences, row_number() OVER (ORDER BY type, rank) AS place,
    type = 'Species' AND regexp_full_match(id, '(?i)|(NCBITaxon:)?(9606|10090|10116)') AS is_usual
FROM concepts
WHERE len(getvariable('between')) = 0 OR type IN getvariable('between');

SET VARIABLE sentences = (SELECT sum(sentences)::DOUBLE FROM documents);

CREATE TABLE pairs AS
WITH counted AS (
    SELECT low, high, count(*) AS documents, sum(sentences)::LONG AS sentences,
        sentence_of(min(example)) AS example
    FROM meetings GROUP BY low, high HAVING documents >= getvariable('min_documents')
), measured AS (
    SELECT counted.*,
        if(a.place < b.place, a.rank, b.rank) AS first,
        if(a.place < b.place, b.rank, a.rank) AS second,
        CASE WHEN a.type = b.type THEN 3 WHEN a.is_usual OR b.is_usual THEN 2 ELSE 1 END AS tier,
        counted.sentences / getvariable('sentences') AS p_both,
        a.sentences / getvariable('sentences') * b.sentences / getvariable('sentences') AS p_chance,
        if(p_both = 1, 1, ln(p_both / p_chance) / -ln(p_both)) AS npmi,
        log2(documents) * (1 + npmi) / 2 AS strength
    FROM counted ANTI JOIN abbreviations USING (low, high)
    JOIN sides AS a ON a.concept = low JOIN sides AS b ON b.concept = high
    WHERE list_unique(getvariable('between')) < 2 OR a.type != b.type
)
SELECT row_number() OVER (ORDER BY tier, strength DESC, npmi DESC, first, second) AS rank,
    low, high, first, second, documents, sentences, npmi, strength, example
FROM measured;

CREATE VIEW totals AS
SELECT count(*) AS documents, sum(sentences) AS sentences, sum(mentions) AS mentions,
    (SELECT coalesce(sum(uses), 0) FROM uses WHERE id = '') AS unlinked,
    (SELECT count(*) FROM sentences WHERE is_list) AS lists,
    (SELECT count(*) FROM repeats) AS repeats,
    count(*) - count(DISTINCT digest) AS identical
FROM documents;
