-- A window's time is its last millisecond. Joining on that makes an interval join, which lets old bids go.
CREATE VIEW peaks AS
SELECT MAX(price) AS price, window_time AS ts
FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY window_start, window_end, window_time;

CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT b.auction, b.price, b.bidder, TO_TIMESTAMP_LTZ(b.`dateTime`, 3) AS `dateTime`, b.extra
FROM bid AS b JOIN peaks ON b.price = peaks.price
WHERE b.ts BETWEEN peaks.ts - INTERVAL '9.999' SECOND AND peaks.ts + INTERVAL '0.001' SECOND;
