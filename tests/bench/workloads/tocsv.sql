COPY (
  SELECT id, ts, user_id, country, category, qty, price, price * qty AS total, user_id / 64 AS weight
  FROM read_csv('${input}', header = true, auto_detect = false, columns = {
    id: 'BIGINT', ts: 'TIMESTAMP', user_id: 'BIGINT', country: 'VARCHAR',
    category: 'VARCHAR', qty: 'INTEGER', price: 'DECIMAL(8,2)', status: 'VARCHAR'})
) TO 'part-0.csv' (HEADER false);
