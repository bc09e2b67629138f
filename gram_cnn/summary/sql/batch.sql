-- Counts one batch of mentions within each of its documents.

INSERT INTO spellings SELECT s[1], s[2], s[3], s[4], s[5], s[6], s[7]
FROM unnest(from_json(getvariable('spellings'), '[["TEXT"]]')) AS new(s);
INSERT INTO mentions SELECT document, sentence, start, stop, spelling FROM batch;

CREATE TEMP TABLE named AS
SELECT document, sentence, sentence_start, sentence_stop, concept,
    min(stop) AS first_stop, max(start) AS last_start
FROM batch JOIN spellings USING (spelling) GROUP BY ALL;

CREATE TEMP TABLE sized AS
SELECT document, sentence, sentence_start, sentence_stop,
    count(*) AS concepts, concepts > getvariable('most_concepts') AS is_list
FROM named GROUP BY document, sentence, sentence_start, sentence_stop;
INSERT INTO sentences SELECT * EXCLUDE (concepts) FROM sized;

INSERT INTO occurrences SELECT document, concept, count(*), min(sentence) FROM named GROUP BY ALL;

-- Two concepts meet where a mention of one ends before a mention of the other starts.
INSERT INTO meetings
SELECT sized.document, a.concept, b.concept, count(*), min(example_of(sentence, concepts))
FROM sized JOIN named AS a USING (sentence) JOIN named AS b USING (sentence)
WHERE concepts > 1 AND NOT is_list AND a.concept < b.concept
    AND (a.first_stop <= b.last_start OR b.first_stop <= a.last_start)
GROUP BY ALL;
