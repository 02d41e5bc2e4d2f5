-- Sessions cannot be aggregated in two phases.
SET 'table.optimizer.agg-phase-strategy' = 'AUTO';

-- Flink's CSV format cannot skip a header: it parses to nulls, which the view drops.
CREATE TABLE bid_lines (
  auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, ts BIGINT,
  t AS TO_TIMESTAMP_LTZ(COALESCE(ts, 0), 3), WATERMARK FOR t AS t - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${input}', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');

CREATE VIEW bids AS SELECT * FROM bid_lines WHERE ts IS NOT NULL;

CREATE TABLE result_rows (window_start BIGINT, bidder BIGINT, n BIGINT)
WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'csv');

INSERT INTO result_rows
SELECT epoch_ms(window_start), bidder, count(*)
FROM TABLE(SESSION(TABLE bids PARTITION BY bidder, DESCRIPTOR(t), INTERVAL '10' SECOND))
GROUP BY window_start, window_end, bidder;
