-- Flink's CSV format cannot skip a header: it parses to nulls, which the filter drops.
CREATE TABLE orders (
  id BIGINT, ts STRING, user_id BIGINT, country STRING,
  category STRING, qty INT, price DOUBLE, status STRING
) WITH ('connector' = 'filesystem', 'path' = '${input}', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');

CREATE TABLE result_rows (
  country STRING, category STRING, n BIGINT, revenue DOUBLE, PRIMARY KEY (country, category) NOT ENFORCED
) WITH ('connector' = 'final-rows', 'path' = '${output}', 'format' = 'csv');

INSERT INTO result_rows
SELECT country, category, count(*), sum(qty * price)
FROM orders WHERE status = 'paid' GROUP BY country, category;
