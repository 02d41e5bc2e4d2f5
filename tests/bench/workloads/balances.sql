COPY (
  SELECT account, ts, sum(amount) OVER (PARTITION BY account ORDER BY ts ROWS UNBOUNDED PRECEDING) AS balance
  FROM read_csv('${input}', header = true, auto_detect = false, columns = {
    account: 'BIGINT', amount: 'BIGINT', ts: 'BIGINT'})
  QUALIFY balance % 1000 = 0
) TO 'part-0.csv' (HEADER false);
