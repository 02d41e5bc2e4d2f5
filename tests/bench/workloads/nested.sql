COPY (
  SELECT epoch_ms(placed) // 3600000 * 3600000, item.category, sum(item.price), count(discount)
  FROM read_json('${input}', format = 'newline_delimited', columns = {
    placed: 'TIMESTAMP', item: 'STRUCT(category VARCHAR, price DECIMAL(12,2))', discount: 'BIGINT'})
  GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
