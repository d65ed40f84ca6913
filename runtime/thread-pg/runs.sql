-- name: Runs :many
SELECT r.id, r.seq, r.status, r.progress, r.started_at, r.ended_at
FROM agentflow.runs r
WHERE r.thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner) AND r.seq < @before
ORDER BY r.seq DESC
LIMIT @limit;

-- name: Cancel :one
UPDATE agentflow.runs
SET is_cancelled = true, leased_until = least(leased_until, clock_timestamp() + @grace_ms::integer * interval '1 ms')
WHERE thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner) AND ended_at IS NULL
RETURNING id;

-- name: DueAcrossOwners :many
-- It reads only the front of a backlog, where each thread's first queued message stands for it.
WITH oldest AS (
  SELECT s.thread, s.since
  FROM agentflow.due_to_start s
  WHERE s.key IS NOT NULL
    AND s.seq <= (SELECT min(m.seq) FROM agentflow.messages m WHERE m.thread = s.thread AND m.status = 'queued')
  ORDER BY s.since
  LIMIT @limit
), due AS (
  SELECT thread, since FROM oldest UNION ALL SELECT thread, since FROM agentflow.due_to_resume
)
SELECT t.owner, t.id AS thread
FROM (SELECT thread, min(since) AS since FROM due GROUP BY thread ORDER BY 2 LIMIT @limit) d
JOIN agentflow.threads t ON t.id = d.thread
ORDER BY d.since;

-- name: Claim :one
-- not null: run, token, attempts, is_cancelled, seq, agent, metadata, format, created_at
SELECT * FROM agentflow.claim(@owner, @thread, @lease_ms, @max_queued);

-- name: Save :one
SELECT agentflow.save(
  @owner, @thread, @run, @token, @lease_ms,
  sqlc.narg(status), sqlc.narg(attempts), sqlc.narg(progress),
  sqlc.narg(kept), sqlc.narg(added), @is_append,
  @seqs, @statuses, sqlc.narg(reply),
  sqlc.narg(first_event), @events,
  sqlc.narg(call_ids), sqlc.narg(calls)
) AS news;
