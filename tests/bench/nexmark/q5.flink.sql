CREATE VIEW counts AS
SELECT auction, window_start, window_end, COUNT(*) AS num
FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
GROUP BY auction, window_start, window_end;

CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT counts.auction, counts.num
FROM counts
JOIN (SELECT window_start, window_end, MAX(num) AS num FROM counts GROUP BY window_start, window_end) AS peaks
ON counts.window_start = peaks.window_start AND counts.window_end = peaks.window_end AND counts.num = peaks.num;
