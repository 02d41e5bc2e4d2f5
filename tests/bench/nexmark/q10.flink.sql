CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT auction, bidder, price, ts AS `dateTime`, extra, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, DATE_FORMAT(ts, 'HH:mm') AS hm
FROM bid;
