CREATE TEMPORARY VIEW orders (
  id BIGINT, ts TIMESTAMP, user_id BIGINT, country STRING,
  category STRING, qty INT, price DOUBLE, status STRING
) USING csv OPTIONS (path '${input}', header 'true');

INSERT OVERWRITE DIRECTORY 'part-0.csv' USING csv
SELECT country, category, count(*), sum(qty * price)
FROM orders WHERE status = 'paid' GROUP BY country, category;
