-- A join holds a whole mini-batch of rows, so a smaller one suits it.
SET 'table.exec.mini-batch.size' = '50000';

CREATE TABLE answer (
  id BIGINT, `final` BIGINT, PRIMARY KEY (id) NOT ENFORCED
) WITH ('connector' = 'final-rows', 'path' = '${output}', 'format' = 'json');

INSERT INTO answer
SELECT category AS id, AVG(price) AS `final`
FROM (
  SELECT a.category, MAX(b.price) AS price
  FROM auction AS a JOIN bid AS b ON a.id = b.auction
  WHERE b.`dateTime` BETWEEN a.`dateTime` AND a.expires
  GROUP BY a.id, a.category)
GROUP BY category;
