CREATE TABLE products (id int PRIMARY KEY, name varchar(100) NOT NULL, category varchar(40) NOT NULL);
CREATE TABLE orders (
  id bigint PRIMARY KEY AUTO_INCREMENT,
  product_id int NOT NULL,
  status enum('paid', 'cancelled') NOT NULL DEFAULT 'paid',
  total decimal(10, 2) NOT NULL
);

INSERT INTO products VALUES (1, 'Assam', 'tea'), (2, 'Mate', 'tea'), (3, 'Mocha', 'coffee');
INSERT INTO orders (product_id, total) VALUES (1, 4.00), (1, 8.00), (2, 5.50), (3, 12.00);
