-- The writes that every message takes. As functions, each is one round trip with no planning, behind any pooler.
-- Their plans are kept, so they must not be scans that were chosen while the tables were small.

CREATE FUNCTION agentflow.create_thread(_id uuid, _owner text, _agent text, _metadata jsonb, _format integer)
RETURNS agentflow.threads
LANGUAGE plpgsql AS $$
DECLARE
  t agentflow.threads;
BEGIN
  INSERT INTO agentflow.threads (id, owner, agent, metadata, format)
  VALUES (_id, _owner, _agent, _metadata, _format)
  RETURNING * INTO t;
  RETURN t;
END $$;

-- Gives the message's `seq`, or null if it added none.
-- Its lock holds off only a delete, so an open transaction that has sent a message never blocks a runner.
CREATE FUNCTION agentflow.send(_owner text, _thread uuid, _key text, _sender json, _body json, OUT _seq bigint)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
  INSERT INTO agentflow.messages (thread, key, sender, body, status)
  SELECT id, _key, _sender, _body, 'queued' FROM agentflow.threads WHERE id = _thread AND owner = _owner FOR KEY SHARE
  ON CONFLICT (thread, key) DO NOTHING
  RETURNING seq INTO _seq;
END $$;

-- `claim` and `save` lock the thread's row first. That puts them in one order, and holds off no sender.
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
  IF NOT FOUND THEN
    RETURN;
  END IF;

  INSERT INTO agentflow.runs (thread, leased_until)
  SELECT _thread, clock_timestamp() + _lease_ms * interval '1 ms'
  FROM agentflow.due_to_start WHERE thread = _thread LIMIT 1
  RETURNING * INTO r;
  IF NOT FOUND THEN
    UPDATE agentflow.runs
    SET status = 'running', token = token + 1, leased_until = clock_timestamp() + _lease_ms * interval '1 ms'
    WHERE thread = _thread AND ended_at IS NULL AND EXISTS (SELECT FROM agentflow.due_to_resume WHERE thread = _thread)
    RETURNING * INTO r;
  END IF;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  RETURN QUERY SELECT
    r.id, r.token, r.attempts, r.progress, r.is_cancelled,
    t.seq, t.agent, t.metadata, t.format, t.created_at,
    (SELECT seq FROM agentflow.events WHERE thread = _thread ORDER BY seq DESC LIMIT 1),
    array_to_json(ARRAY(SELECT message FROM agentflow.transcripts WHERE thread = _thread ORDER BY position)),
    array_to_json(ARRAY(
      SELECT m FROM agentflow.messages m WHERE thread = _thread AND status = 'queued' ORDER BY seq LIMIT _max_queued
    ));
END $$;

CREATE TYPE agentflow.news AS (is_cancelled boolean, has_mail boolean);

-- An argument that is null leaves its part of the thread as it is. Gives null to a runner that has been replaced.
CREATE FUNCTION agentflow.save(
  _owner text, _thread uuid, _run uuid, _token integer, _lease_ms integer,
  _status agentflow.run_status, _attempts integer, _progress json,
  _kept integer, _added json, _is_append boolean,
  _seqs bigint[], _statuses agentflow.message_status[], _reply json,
  _first_event integer, _events json,
  _call_ids text[], _calls json[]
)
RETURNS agentflow.news
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
  news agentflow.news;
BEGIN
  UPDATE agentflow.runs
  SET leased_until = clock_timestamp() + _lease_ms * interval '1 ms',
      status = coalesce(_status, status),
      attempts = coalesce(_attempts, attempts),
      progress = coalesce(_progress, progress),
      ended_at = CASE WHEN _status NOT IN ('running', 'paused') THEN now() END
  WHERE thread = (SELECT id FROM agentflow.threads WHERE id = _thread AND owner = _owner FOR NO KEY UPDATE)
    AND ended_at IS NULL AND id = _run AND token = _token
  RETURNING is_cancelled INTO news.is_cancelled;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;

  IF _kept IS NOT NULL THEN
    IF NOT _is_append THEN
      DELETE FROM agentflow.transcripts WHERE thread = _thread AND position > _kept;
    END IF;
    INSERT INTO agentflow.transcripts (thread, position, message)
    SELECT _thread, _kept + number, message FROM json_array_elements(_added) WITH ORDINALITY added (message, number);
  END IF;
  FOR i IN 1..cardinality(_seqs) LOOP
    UPDATE agentflow.messages SET status = _statuses[i], run = _run WHERE thread = _thread AND seq = _seqs[i];
  END LOOP;
  IF _reply IS NOT NULL THEN
    INSERT INTO agentflow.messages (thread, body, status, run) VALUES (_thread, _reply, 'done', _run);
  END IF;
  IF _first_event IS NOT NULL THEN
    INSERT INTO agentflow.events (thread, seq, run, event)
    SELECT _thread, _first_event + number - 1, _run, event
    FROM json_array_elements(_events) WITH ORDINALITY added (event, number);
  END IF;
  IF _call_ids IS NOT NULL THEN
    UPDATE agentflow.approvals SET is_open = false WHERE thread = _thread AND is_open AND call_id <> ALL (_call_ids);
    INSERT INTO agentflow.approvals (thread, call_id, call)
    SELECT _thread, * FROM unnest(_call_ids, _calls)
    ON CONFLICT DO NOTHING;
  END IF;

  news.has_mail := EXISTS (SELECT FROM agentflow.messages WHERE thread = _thread AND status = 'queued');
  RETURN news;
END $$;

INSERT INTO agentflow.migrations (version) VALUES (2);
