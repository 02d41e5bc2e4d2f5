CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT auction, bidder, 0.908 * price AS price, ts AS `dateTime`, extra FROM bid;
