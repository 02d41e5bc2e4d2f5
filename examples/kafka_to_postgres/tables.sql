-- A job whose table is missing prints the statement that makes it.
CREATE TABLE orders (
  id bigint NOT NULL,
  shop text NOT NULL,
  total numeric(12, 2) NOT NULL,
  placed timestamptz NOT NULL
);

CREATE TABLE shops (
  shop text PRIMARY KEY,
  orders bigint NOT NULL,
  revenue numeric(38, 2) NOT NULL
);
