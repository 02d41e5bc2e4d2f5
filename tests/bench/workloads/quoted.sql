COPY (
  SELECT customer, count(*), epoch_ms(max(placed)), coalesce(sum(discount), 0)
  FROM read_csv('${input}', header = true, auto_detect = false, new_line = '\r\n',
    timestampformat = '%d/%m/%Y %H:%M:%S', columns = {
    id: 'BIGINT', placed: 'TIMESTAMP', customer: 'VARCHAR', item: 'VARCHAR', discount: 'BIGINT'})
  GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
