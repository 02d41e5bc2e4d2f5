CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT auction, bidder, 0.908 * price AS price,
  CASE
    WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'dayTime'
    WHEN HOUR(ts) <= 6 OR HOUR(ts) >= 20 THEN 'nightTime'
    ELSE 'otherTime'
  END AS bidTimeType,
  ts AS `dateTime`, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS c_counts
FROM bid WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;
