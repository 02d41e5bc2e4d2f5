CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0;
