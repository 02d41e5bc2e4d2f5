COPY (
  SELECT category, count(DISTINCT user_id)
  FROM read_csv('${input}', header = true, auto_detect = false, columns = {
    id: 'BIGINT', ts: 'TIMESTAMP', user_id: 'BIGINT', country: 'VARCHAR',
    category: 'VARCHAR', qty: 'INTEGER', price: 'DOUBLE', status: 'VARCHAR'})
  GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
