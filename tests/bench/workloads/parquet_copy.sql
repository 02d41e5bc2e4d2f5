COPY (FROM read_parquet('${input}')) TO 'part-0.parquet' (COMPRESSION zstd, COMPRESSION_LEVEL 1);
