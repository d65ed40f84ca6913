-- A schema of their own keeps these tables out of APIs that publish `public`, such as PostgREST.
-- Content is `json` and not `jsonb` or `text`, which refuse NUL and lone surrogates.
CREATE SCHEMA IF NOT EXISTS agentflow;

CREATE TABLE agentflow.migrations (
  version integer PRIMARY KEY,
  applied_at timestamptz NOT NULL DEFAULT now()
);

-- Enums, since Postgres reads a CHECK constraint anew for every statement.
CREATE TYPE agentflow.message_status AS ENUM ('queued', 'started', 'done', 'failed', 'cancelled');
CREATE TYPE agentflow.run_status AS ENUM ('running', 'paused', 'done', 'failed', 'cancelled');

CREATE TABLE agentflow.threads (
  id uuid PRIMARY KEY,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  owner text NOT NULL,
  agent text NOT NULL,
  metadata jsonb NOT NULL,
  format integer NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON agentflow.threads (owner, seq);

-- What the model sees. Compaction rewrites it.
CREATE TABLE agentflow.transcripts (
  thread uuid NOT NULL,
  position integer NOT NULL,
  message json NOT NULL,
  PRIMARY KEY (thread, position)
);

-- The inbox, whose rows have a key, and the agent's replies, which have none.
CREATE TABLE agentflow.messages (
  thread uuid NOT NULL REFERENCES agentflow.threads ON DELETE CASCADE,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  key text,
  sender json,
  body json NOT NULL,
  status agentflow.message_status NOT NULL,
  run uuid,
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (thread, seq),
  UNIQUE (thread, key)
);
CREATE INDEX ON agentflow.messages (thread, seq) WHERE status = 'queued';
-- For finding the oldest of a backlog. Its second condition keeps it out of the plans for a single thread.
CREATE INDEX ON agentflow.messages (created_at) WHERE status = 'queued' AND key IS NOT NULL;

-- A thread's open run is also its lease.
CREATE TABLE agentflow.runs (
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  thread uuid NOT NULL REFERENCES agentflow.threads ON DELETE CASCADE,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  status agentflow.run_status NOT NULL DEFAULT 'running',
  token integer NOT NULL DEFAULT 1,
  attempts integer NOT NULL DEFAULT 1,
  leased_until timestamptz NOT NULL,
  is_cancelled boolean NOT NULL DEFAULT false,
  progress json,
  started_at timestamptz NOT NULL DEFAULT now(),
  ended_at timestamptz,
  PRIMARY KEY (thread, seq)
);
CREATE UNIQUE INDEX ON agentflow.runs (thread) WHERE ended_at IS NULL;
CREATE INDEX ON agentflow.runs (thread) WHERE ended_at IS NULL AND (status = 'running' OR is_cancelled);

CREATE TABLE agentflow.events (
  thread uuid NOT NULL,
  seq integer NOT NULL,
  run uuid NOT NULL,
  event json NOT NULL,
  PRIMARY KEY (thread, seq)
);

-- In place of foreign keys, whose checks would run for every row of every step. `save` alone writes these tables.
-- It locks the thread and updates a run, so a delete either sees its rows or fails on the run's foreign key.
CREATE FUNCTION agentflow.delete_content() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    TRUNCATE agentflow.transcripts, agentflow.events;
  ELSE
    DELETE FROM agentflow.transcripts WHERE thread = OLD.id;
    DELETE FROM agentflow.events WHERE thread = OLD.id;
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER on_delete AFTER DELETE ON agentflow.threads FOR EACH ROW EXECUTE FUNCTION agentflow.delete_content();
CREATE TRIGGER on_truncate AFTER TRUNCATE ON agentflow.threads EXECUTE FUNCTION agentflow.delete_content();

-- An approval closes when its run has acted on the decision, or has ended.
CREATE TABLE agentflow.approvals (
  thread uuid NOT NULL REFERENCES agentflow.threads ON DELETE CASCADE,
  call_id text NOT NULL,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  call json NOT NULL,
  is_open boolean NOT NULL DEFAULT true,
  decision json,
  created_at timestamptz NOT NULL DEFAULT now(),
  decided_at timestamptz,
  PRIMARY KEY (thread, call_id)
);
CREATE INDEX ON agentflow.approvals (seq) WHERE is_open AND decision IS NULL;
CREATE INDEX ON agentflow.approvals (thread) WHERE is_open AND decision IS NOT NULL;

-- The threads that a runner should claim. A thread may appear more than once.
CREATE VIEW agentflow.due_to_start AS
SELECT m.thread, m.created_at AS since, m.seq, m.key
FROM agentflow.messages m
WHERE m.status = 'queued'
  AND NOT EXISTS (SELECT FROM agentflow.runs r WHERE r.thread = m.thread AND r.ended_at IS NULL);

CREATE VIEW agentflow.due_to_resume AS
SELECT r.thread, r.started_at AS since
FROM agentflow.runs r
WHERE r.ended_at IS NULL AND (r.status = 'running' OR r.is_cancelled) AND r.leased_until <= clock_timestamp()
UNION ALL
SELECT r.thread, r.started_at
FROM agentflow.approvals a
JOIN agentflow.runs r ON r.thread = a.thread AND r.ended_at IS NULL
WHERE a.is_open AND a.decision IS NOT NULL AND r.leased_until <= clock_timestamp();

INSERT INTO agentflow.migrations (version) VALUES (1);
