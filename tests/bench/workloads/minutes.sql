COPY (
  SELECT epoch_ms(ts) // 60000 * 60000, country, sum(price * qty), max(price)
  FROM read_csv('${input}', header = true, auto_detect = false, columns = {
    id: 'BIGINT', ts: 'TIMESTAMP', user_id: 'BIGINT', country: 'VARCHAR',
    category: 'VARCHAR', qty: 'INTEGER', price: 'DECIMAL(12,2)', status: 'VARCHAR'})
  GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
