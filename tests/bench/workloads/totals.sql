COPY (
  SELECT account, count(*), sum(amount), max(amount)
  FROM read_csv('${input}', header = true, auto_detect = false, columns = {
    account: 'BIGINT', amount: 'BIGINT', ts: 'BIGINT'})
  GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
