-- name: OpenApprovals :many
SELECT a.seq, t.owner, a.thread, t.agent, t.metadata, a.call, a.decision, a.created_at
FROM agentflow.approvals a
JOIN agentflow.threads t ON t.id = a.thread
WHERE t.id = @thread AND t.owner = @owner AND a.is_open
ORDER BY a.seq;

-- name: PendingAcrossOwners :many
SELECT a.seq, t.owner, a.thread, t.agent, t.metadata, a.call, a.decision, a.created_at
FROM agentflow.approvals a
JOIN agentflow.threads t ON t.id = a.thread
WHERE a.is_open AND a.decision IS NULL AND a.seq > @after AND t.metadata @> @filter::jsonb
ORDER BY a.seq
LIMIT @limit;

-- name: Decide :one
UPDATE agentflow.approvals
SET decision = coalesce(decision, @decision::json), decided_at = coalesce(decided_at, now())
WHERE thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner)
  AND call_id = @call_id AND (is_open OR decision IS NOT NULL)
RETURNING decision;
