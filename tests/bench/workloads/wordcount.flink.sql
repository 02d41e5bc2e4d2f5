CREATE TABLE lines (line STRING) WITH ('connector' = 'filesystem', 'path' = '${input}', 'format' = 'raw');

CREATE TABLE result_rows (word STRING, n BIGINT, PRIMARY KEY (word) NOT ENFORCED)
WITH ('connector' = 'final-rows', 'path' = '${output}', 'format' = 'csv');

INSERT INTO result_rows
SELECT word, count(*) FROM lines CROSS JOIN UNNEST(SPLIT(line, ' ')) AS t(word) GROUP BY word;
