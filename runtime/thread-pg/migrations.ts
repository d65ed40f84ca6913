// Generated from migrations/*.sql, for programs that are bundled. In an ejected copy, add each new file here too.

export const migrations: readonly { version: number; name: string; sql: string }[] = [
  {
    version: 1,
    name: "0001_threads.sql",
    sql: `-- A schema of their own keeps these tables out of APIs that publish \`public\`, such as PostgREST.
-- Content is \`json\` and not \`jsonb\` or \`text\`, which refuse NUL and lone surrogates.
CREATE SCHEMA IF NOT EXISTS agentflow;

CREATE TABLE agentflow.migrations (
  version integer PRIMARY KEY,
  applied_at timestamptz NOT NULL DEFAULT now()
);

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
  thread uuid NOT NULL REFERENCES agentflow.threads ON DELETE CASCADE,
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
  status text NOT NULL CHECK (status IN ('queued', 'started', 'done', 'failed', 'cancelled')),
  run uuid,
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (thread, seq),
  UNIQUE (thread, key)
);
CREATE INDEX ON agentflow.messages (thread, seq) WHERE status = 'queued';

-- A thread's open run is also its lease.
CREATE TABLE agentflow.runs (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  thread uuid NOT NULL REFERENCES agentflow.threads ON DELETE CASCADE,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  status text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'paused', 'done', 'failed', 'cancelled')),
  token integer NOT NULL DEFAULT 1,
  attempts integer NOT NULL DEFAULT 1,
  leased_until timestamptz NOT NULL,
  is_cancelled boolean NOT NULL DEFAULT false,
  progress json,
  started_at timestamptz NOT NULL DEFAULT now(),
  ended_at timestamptz
);
CREATE UNIQUE INDEX ON agentflow.runs (thread) WHERE ended_at IS NULL;
CREATE INDEX ON agentflow.runs (thread, seq);
CREATE INDEX ON agentflow.runs (thread) WHERE ended_at IS NULL AND (status = 'running' OR is_cancelled);

CREATE TABLE agentflow.events (
  thread uuid NOT NULL REFERENCES agentflow.threads ON DELETE CASCADE,
  seq integer NOT NULL,
  run uuid NOT NULL,
  event json NOT NULL,
  PRIMARY KEY (thread, seq)
);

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
CREATE VIEW agentflow.due AS
SELECT m.thread, m.created_at AS since
FROM agentflow.messages m
WHERE m.status = 'queued'
  AND NOT EXISTS (SELECT FROM agentflow.runs r WHERE r.thread = m.thread AND r.ended_at IS NULL)
UNION ALL
SELECT r.thread, r.started_at
FROM agentflow.runs r
WHERE r.ended_at IS NULL AND (r.status = 'running' OR r.is_cancelled) AND r.leased_until <= clock_timestamp()
UNION ALL
SELECT r.thread, r.started_at
FROM agentflow.approvals a
JOIN agentflow.runs r ON r.thread = a.thread AND r.ended_at IS NULL
WHERE a.is_open AND a.decision IS NOT NULL AND r.leased_until <= clock_timestamp();

INSERT INTO agentflow.migrations (version) VALUES (1);
`,
  },
  {
    version: 2,
    name: "0002_runners.sql",
    sql: `-- What a runner does at every step. As functions, each is one round trip with no planning, behind any pooler.
-- Both lock the thread's row first. That puts a thread's claims and saves in one order, and holds off no sender.
-- Their plans are kept, so they must not be scans that were chosen while the tables were small.

CREATE FUNCTION agentflow.claim(_owner text, _thread uuid, _lease_ms integer, _max_queued integer)
RETURNS TABLE (
  run uuid, token integer, attempts integer, progress json, is_cancelled boolean,
  seq bigint, agent text, metadata jsonb, format integer, created_at timestamptz, last_event integer,
  transcript json, queued json
)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
  t agentflow.threads;
  r agentflow.runs;
BEGIN
  SELECT * INTO t FROM agentflow.threads WHERE id = _thread AND owner = _owner FOR NO KEY UPDATE;
  IF NOT FOUND OR NOT EXISTS (SELECT FROM agentflow.due WHERE thread = _thread) THEN
    RETURN;
  END IF;

  INSERT INTO agentflow.runs AS held (thread, leased_until)
  VALUES (_thread, clock_timestamp() + _lease_ms * interval '1 ms')
  ON CONFLICT (thread) WHERE ended_at IS NULL DO UPDATE
  SET status = 'running', token = held.token + 1, attempts = held.attempts + 1, leased_until = excluded.leased_until
  RETURNING * INTO r;

  RETURN QUERY SELECT
    r.id, r.token, r.attempts, r.progress, r.is_cancelled,
    t.seq, t.agent, t.metadata, t.format, t.created_at,
    (SELECT seq FROM agentflow.events WHERE thread = _thread ORDER BY seq DESC LIMIT 1),
    (SELECT json_agg(message ORDER BY position) FROM agentflow.transcripts WHERE thread = _thread),
    (SELECT json_agg(m ORDER BY m.seq) FROM (
      SELECT seq, key, sender, body, status, run, created_at FROM agentflow.messages
      WHERE thread = _thread AND status = 'queued' ORDER BY seq LIMIT _max_queued
    ) m);
END $$;

-- An argument that is null leaves its part of the thread as it is.
CREATE FUNCTION agentflow.save(
  _owner text, _thread uuid, _run uuid, _token integer, _lease_ms integer,
  _status text, _attempts integer, _progress json,
  _kept integer, _added json[],
  _seqs bigint[], _statuses text[], _reply json,
  _first_event integer, _events json[],
  _call_ids text[], _calls json[]
)
RETURNS TABLE (is_cancelled boolean, has_mail boolean)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
  PERFORM FROM agentflow.threads WHERE id = _thread AND owner = _owner FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  UPDATE agentflow.runs r
  SET leased_until = clock_timestamp() + _lease_ms * interval '1 ms',
      status = coalesce(_status, status),
      attempts = coalesce(_attempts, attempts),
      progress = coalesce(_progress, progress),
      ended_at = CASE WHEN _status NOT IN ('running', 'paused') THEN now() END
  WHERE thread = _thread AND ended_at IS NULL AND id = _run AND token = _token
  RETURNING r.is_cancelled INTO is_cancelled;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  IF _kept IS NOT NULL THEN
    DELETE FROM agentflow.transcripts WHERE thread = _thread AND position > _kept;
    INSERT INTO agentflow.transcripts (thread, position, message)
    SELECT _thread, _kept + number, message FROM unnest(_added) WITH ORDINALITY added (message, number);
  END IF;
  FOR i IN 1..cardinality(_seqs) LOOP
    UPDATE agentflow.messages SET status = _statuses[i], run = _run WHERE thread = _thread AND seq = _seqs[i];
  END LOOP;
  IF _reply IS NOT NULL THEN
    INSERT INTO agentflow.messages (thread, body, status, run) VALUES (_thread, _reply, 'done', _run);
  END IF;
  IF _first_event IS NOT NULL THEN
    INSERT INTO agentflow.events (thread, seq, run, event)
    SELECT _thread, _first_event + number - 1, _run, event FROM unnest(_events) WITH ORDINALITY added (event, number);
  END IF;
  IF _call_ids IS NOT NULL THEN
    UPDATE agentflow.approvals SET is_open = false WHERE thread = _thread AND is_open AND call_id <> ALL (_call_ids);
    INSERT INTO agentflow.approvals (thread, call_id, call)
    SELECT _thread, * FROM unnest(_call_ids, _calls)
    ON CONFLICT DO NOTHING;
  END IF;

  has_mail := EXISTS (SELECT FROM agentflow.messages WHERE thread = _thread AND status = 'queued');
  RETURN NEXT;
END $$;

INSERT INTO agentflow.migrations (version) VALUES (2);
`,
  },
  {
    version: 3,
    name: "0003_sessions.sql",
    sql: `-- A session's id is stored as a hash, since it may be any text.
CREATE TABLE agentflow.sessions (
  id text PRIMARY KEY,
  format integer NOT NULL,
  run json,
  holder uuid,
  leased_until timestamptz NOT NULL
);

CREATE TABLE agentflow.session_messages (
  session text NOT NULL REFERENCES agentflow.sessions ON DELETE CASCADE,
  position integer NOT NULL,
  message json NOT NULL,
  PRIMARY KEY (session, position)
);

INSERT INTO agentflow.migrations (version) VALUES (3);
`,
  },
];
