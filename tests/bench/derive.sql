-- The first five million orders again, as other programs would have saved them.
CREATE VIEW orders AS
SELECT id, ts, category, price::DECIMAL(12, 2) AS price, 'customer-' || md5(user_id::VARCHAR) || '@example.com' AS customer,
  CASE WHEN qty > 6 THEN qty END AS discount
FROM read_csv('orders.csv', types = {ts: 'TIMESTAMP'}) LIMIT 5000000;

COPY (SELECT id, strftime(ts, '%d/%m/%Y %H:%M:%S') AS placed, customer, category || ', boxed' AS item, discount FROM orders)
TO 'quoted.csv' (FORCE_QUOTE *, NEW_LINE '\r\n');

COPY (SELECT id, strftime(ts, '%Y-%m-%dT%H:%M:%S.%gZ') AS placed, customer, {category: category, price: price} AS item, discount FROM orders)
TO 'nested.jsonl' (FORMAT json);
