-- Windows of the clock cannot be aggregated in two phases.
SET 'table.optimizer.agg-phase-strategy' = 'AUTO';

CREATE VIEW clocked AS SELECT bidder, PROCTIME() AS seen FROM bid;

CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT bidder, COUNT(*) AS bid_count, window_start AS starttime, window_end AS endtime
FROM TABLE(TUMBLE(TABLE clocked, DESCRIPTOR(seen), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end;
