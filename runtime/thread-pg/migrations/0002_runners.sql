-- What a runner does at every step. As functions, each is one round trip with no planning, behind any pooler.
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
  SET status = 'running', token = held.token + 1, leased_until = excluded.leased_until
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
