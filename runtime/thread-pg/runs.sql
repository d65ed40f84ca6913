-- name: Runs :many
SELECT r.id, r.seq, r.status, r.progress, r.started_at, r.ended_at
FROM agentflow.runs r
WHERE r.thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner) AND r.seq < @before
ORDER BY r.seq DESC
LIMIT @limit;

-- name: Cancel :one
UPDATE agentflow.runs SET is_cancelled = true
WHERE thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner) AND ended_at IS NULL
RETURNING id;

-- name: DueAcrossOwners :many
SELECT t.owner, t.id AS thread
FROM (SELECT thread, min(since) AS since FROM agentflow.due GROUP BY thread ORDER BY 2 LIMIT @limit) d
JOIN agentflow.threads t ON t.id = d.thread
ORDER BY d.since;

-- name: Claim :one
-- Of those who race to start a run or take one over, the unique index and the second look at the lease admit one.
INSERT INTO agentflow.runs AS r (thread, leased_until)
SELECT t.id, now() + @lease_ms::integer * interval '1 ms'
FROM agentflow.threads t
WHERE t.id = @thread AND t.owner = @owner AND EXISTS (SELECT FROM agentflow.due d WHERE d.thread = @thread)
FOR KEY SHARE OF t
ON CONFLICT (thread) WHERE ended_at IS NULL DO UPDATE
SET status = 'running', token = r.token + 1, attempts = r.attempts + 1, leased_until = excluded.leased_until
WHERE r.leased_until <= now()
RETURNING r.id, r.token, r.attempts, r.progress, r.is_cancelled;

-- name: Save :one
-- A whole step in one statement. Every write joins `held`, which is empty unless the token is the latest.
-- The thread is locked before its run, as a delete does, so that the two cannot deadlock.
WITH held AS (
  UPDATE agentflow.runs
  SET leased_until = now() + @lease_ms::integer * interval '1 ms',
      status = coalesce(sqlc.narg(status)::text, status),
      attempts = coalesce(sqlc.narg(attempts)::integer, attempts),
      progress = coalesce(sqlc.narg(progress)::json, progress),
      ended_at = CASE WHEN sqlc.narg(status)::text NOT IN ('running', 'paused') THEN now() END
  WHERE id = @run AND token = @token AND ended_at IS NULL
    AND thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner FOR KEY SHARE)
  RETURNING id, is_cancelled
), trimmed AS (
  DELETE FROM agentflow.transcripts
  WHERE thread = @thread AND position > sqlc.narg(kept)::integer + cardinality(@added::json[])
    AND EXISTS (SELECT FROM held)
), added AS (
  INSERT INTO agentflow.transcripts (thread, position, message)
  SELECT @thread, sqlc.narg(kept)::integer + a.number, a.message
  FROM held, unnest(@added::json[]) WITH ORDINALITY a (message, number)
  ON CONFLICT (thread, position) DO UPDATE SET message = excluded.message
), marked AS (
  UPDATE agentflow.messages
  SET status = (@statuses::text[])[array_position(@seqs::bigint[], seq)], run = @run
  WHERE thread = @thread AND seq = ANY (@seqs::bigint[]) AND EXISTS (SELECT FROM held)
), replied AS (
  INSERT INTO agentflow.messages (thread, body, status, run)
  SELECT @thread, sqlc.narg(reply)::json, 'done', held.id FROM held WHERE sqlc.narg(reply)::json IS NOT NULL
), recorded AS (
  INSERT INTO agentflow.events (thread, seq, run, event)
  SELECT @thread, sqlc.narg(first_event)::integer + e.number - 1, held.id, e.event
  FROM held, unnest(@events::json[]) WITH ORDINALITY e (event, number)
), closed AS (
  UPDATE agentflow.approvals SET is_open = false
  WHERE thread = @thread AND is_open AND call_id <> ALL (sqlc.narg(call_ids)::text[]) AND EXISTS (SELECT FROM held)
), opened AS (
  INSERT INTO agentflow.approvals (thread, call_id, call)
  SELECT @thread, (sqlc.narg(call_ids)::text[])[c.number], c.call
  FROM held, unnest(@calls::json[]) WITH ORDINALITY c (call, number)
  ON CONFLICT DO NOTHING
)
-- This statement does not see its own updates, so the messages that it marks are counted apart.
SELECT held.is_cancelled, 'queued' = ANY (@statuses::text[]) OR EXISTS (
  SELECT FROM agentflow.messages WHERE thread = @thread AND status = 'queued' AND seq <> ALL (@seqs::bigint[])
) AS has_mail
FROM held;
