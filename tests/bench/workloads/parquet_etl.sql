COPY (
  SELECT country, category, count(*), sum(qty * price) FROM read_parquet('${input}') WHERE status = 'paid' GROUP BY ALL
) TO 'part-0.csv' (HEADER false);
