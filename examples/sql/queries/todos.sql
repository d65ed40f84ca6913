-- name: AddTodos :copyfrom
INSERT INTO todos (owner_id, title) VALUES (@owner_id, @title);

-- name: FinishTodo :execrows
UPDATE todos SET done = true WHERE id = @id AND owner_id = @owner_id;

-- name: Progress :many
SELECT owner_id, count(*) FILTER (WHERE done) AS done, count(*) AS total FROM todos GROUP BY owner_id ORDER BY owner_id;
