-- A session's id is stored as a hash, since it may be any text.
CREATE TABLE agentflow.sessions (
  id text PRIMARY KEY,
  format integer NOT NULL,
  run json,
  asked json,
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
