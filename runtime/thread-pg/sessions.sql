-- name: LockSession :execrows
INSERT INTO agentflow.sessions AS s (id, format, holder, leased_until)
VALUES (@id, @format, @holder, now() + @lease_ms::integer * interval '1 ms')
ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, leased_until = excluded.leased_until
WHERE s.leased_until <= now();

-- name: RenewSession :exec
UPDATE agentflow.sessions SET leased_until = now() + @lease_ms::integer * interval '1 ms'
WHERE id = @id AND holder = @holder;

-- name: UnlockSession :exec
-- A session with nothing in it leaves no row.
WITH emptied AS (
  DELETE FROM agentflow.sessions s
  WHERE s.id = @id AND s.holder = @holder AND s.run IS NULL
    AND NOT EXISTS (SELECT FROM agentflow.session_messages m WHERE m.session = s.id)
  RETURNING s.id
)
UPDATE agentflow.sessions SET holder = NULL, leased_until = now()
WHERE id = @id AND holder = @holder AND NOT EXISTS (SELECT FROM emptied);

-- name: LoadSession :one
SELECT s.format, s.run, s.asked,
  (SELECT json_agg(m.message ORDER BY m.position) FROM agentflow.session_messages m WHERE m.session = s.id) AS messages
FROM agentflow.sessions s
WHERE s.id = @id;

-- name: SaveSession :one
WITH held AS (
  UPDATE agentflow.sessions SET format = @format, run = sqlc.narg(run)::json, asked = sqlc.narg(asked)::json
  WHERE id = @id AND holder = @holder
  RETURNING id
), trimmed AS (
  DELETE FROM agentflow.session_messages
  WHERE session = (SELECT id FROM held) AND position > @kept::integer + cardinality(@added::json[])
), added AS (
  INSERT INTO agentflow.session_messages (session, position, message)
  SELECT held.id, @kept::integer + a.number, a.message
  FROM held, unnest(@added::json[]) WITH ORDINALITY a (message, number)
  ON CONFLICT (session, position) DO UPDATE SET message = excluded.message
)
SELECT id FROM held;
