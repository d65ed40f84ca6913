-- name: CreateThread :one
-- not null: thread
SELECT agentflow.create_thread(@id, @owner, @agent, @metadata, @format) AS thread;

-- name: GetThread :one
SELECT t.*, (SELECT max(e.seq) FROM agentflow.events e WHERE e.thread = t.id) AS last_event
FROM agentflow.threads t
WHERE t.id = @thread AND t.owner = @owner;

-- name: ListThreads :many
SELECT t.*, (SELECT max(e.seq) FROM agentflow.events e WHERE e.thread = t.id) AS last_event
FROM agentflow.threads t
WHERE t.owner = @owner AND t.seq < @before AND (sqlc.narg(agent) IS NULL OR t.agent = sqlc.narg(agent))
ORDER BY t.seq DESC
LIMIT @limit;

-- name: DeleteThread :execrows
DELETE FROM agentflow.threads WHERE id = @thread AND owner = @owner;

-- name: Directory :many
SELECT DISTINCT ON (agent) agent, id AS thread FROM agentflow.threads WHERE owner = @owner ORDER BY agent, seq;

-- name: InsertMessage :one
SELECT agentflow.send(@owner, @thread, @key, sqlc.narg(sender), @body) AS seq;

-- name: FindMessage :one
SELECT m.seq
FROM agentflow.messages m
JOIN agentflow.threads t ON t.id = m.thread
WHERE t.id = @thread AND t.owner = @owner AND m.key = @key;

-- name: Inbox :many
-- not null: key
SELECT m.seq, m.key, m.sender, m.body, m.status, m.run, m.created_at
FROM agentflow.messages m
WHERE m.thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner)
  AND m.key IS NOT NULL AND m.seq > @after AND (sqlc.narg(status) IS NULL OR m.status = sqlc.narg(status))
ORDER BY m.seq
LIMIT @limit;

-- name: Transcript :many
SELECT message
FROM agentflow.transcripts
WHERE thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner)
ORDER BY position;

-- name: History :many
SELECT m.seq, m.key, m.body, m.status, m.created_at
FROM agentflow.messages m
WHERE m.thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner)
  AND m.sender IS NULL AND m.seq < @before
ORDER BY m.seq DESC
LIMIT @limit;

-- name: Events :many
SELECT e.event
FROM agentflow.events e
WHERE e.thread = (SELECT id FROM agentflow.threads WHERE id = @thread AND owner = @owner)
  AND e.seq > @after::bigint AND (sqlc.narg(run) IS NULL OR e.run = sqlc.narg(run))
ORDER BY e.seq
LIMIT @limit;
