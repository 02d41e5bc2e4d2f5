COPY (
  SELECT account, count(*), sum(amount)::BIGINT
  FROM read_csv('${input}', header = true, auto_detect = false, columns = {account: 'BIGINT', amount: 'BIGINT'})
  GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
