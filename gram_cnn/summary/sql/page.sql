-- Chooses what the review page holds, so that it opens quickly however much was counted.

CREATE OR REPLACE TABLE page_pairs AS
FROM pairs ORDER BY documents DESC, rank LIMIT getvariable('pairs');

CREATE OR REPLACE TABLE page_concepts AS
FROM concepts QUALIFY rank <= getvariable('concepts')
    OR row_number() OVER (PARTITION BY type ORDER BY rank) <= getvariable('of_every_type')
    OR rank IN (SELECT first FROM page_pairs UNION SELECT second FROM page_pairs);

-- If not all sentences fit, each concept and pair has one. The rest of the room is shared by the
-- square roots of their documents, up to 40 sentences each.
CREATE OR REPLACE TABLE page_sentences AS
WITH subjects AS (
    SELECT count(*) AS documents, min(example, 40) AS examples
    FROM occurrences SEMI JOIN page_concepts USING (concept) GROUP BY concept
    UNION ALL
    SELECT count(*), min(example, 40)
    FROM meetings SEMI JOIN page_pairs USING (low, high) GROUP BY low, high
), offered AS (
    SELECT sentence_of(unnest(examples)) AS sentence,
        (generate_subscripts(examples, 1) - 1) / sqrt(documents) AS turn
    FROM subjects
), chosen AS (
    SELECT sentence FROM offered GROUP BY sentence
    QUALIFY min(turn) = 0
        OR row_number() OVER (ORDER BY min(turn), sentence) <= getvariable('sentences')
)
FROM sentences
WHERE (SELECT count(*) FROM sentences) <= getvariable('sentences') OR sentence IN (FROM chosen);

-- The page's data, in the order of columns that review.js reads. A concept is given by its rank.

CREATE OR REPLACE VIEW data_concepts AS
SELECT rank, key, type, id, name, mentions, documents, sentences,
    list(text ORDER BY uses DESC, text) AS spellings
FROM page_concepts JOIN texts USING (concept) GROUP BY ALL ORDER BY rank;

CREATE OR REPLACE VIEW data_pairs AS
SELECT first, second, documents, sentences, round(npmi, 2) FROM page_pairs ORDER BY rank;

CREATE OR REPLACE VIEW data_sentences AS
SELECT s.document, sentence, s.start, s.stop, is_list, to_json(list_sort(marks))
FROM page_sentences AS s JOIN (
    SELECT sentence, list([start, stop, rank]) AS marks
    FROM mentions SEMI JOIN page_sentences USING (sentence)
    JOIN spellings USING (spelling) JOIN page_concepts USING (concept) GROUP BY sentence
) USING (sentence) ORDER BY sentence;

CREATE OR REPLACE VIEW typed_pairs AS
SELECT pairs.rank, first, second, a.type AS first_type, b.type AS second_type
FROM pairs JOIN concepts AS a ON a.rank = first JOIN concepts AS b ON b.rank = second;

CREATE OR REPLACE VIEW data_pair_types AS
SELECT first_type, second_type, count(*) FROM typed_pairs GROUP BY ALL ORDER BY ALL;

-- For each concept of the page, how many of its partners of each type the page lacks.
CREATE OR REPLACE VIEW data_pairs_left_out AS
SELECT rank, type, count(*)
FROM (
    SELECT unnest([first, second]) AS rank, unnest([second_type, first_type]) AS type
    FROM typed_pairs ANTI JOIN page_pairs USING (rank)
) SEMI JOIN page_concepts USING (rank) GROUP BY ALL ORDER BY ALL;

-- What a browser that runs no script shows.

CREATE OR REPLACE VIEW top_concepts AS
SELECT name, documents FROM page_concepts ORDER BY rank LIMIT 50;

CREATE OR REPLACE VIEW top_pairs AS
SELECT a.name || ' + ' || b.name, p.documents FROM page_pairs AS p
JOIN page_concepts AS a ON a.rank = first JOIN page_concepts AS b ON b.rank = second
ORDER BY p.rank LIMIT 50;
