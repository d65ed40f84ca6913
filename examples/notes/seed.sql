INSERT INTO notes (owner_id, body) VALUES ('ada', 'Buy oat milk'), ('bob', 'Return the milk crate');
