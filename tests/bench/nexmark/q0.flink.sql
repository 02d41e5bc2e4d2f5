CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT auction, bidder, price, ts AS `dateTime`, extra FROM bid;
