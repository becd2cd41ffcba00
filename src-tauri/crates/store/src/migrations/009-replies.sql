-- The user's replies to agents. A reply outlives its agent, so that a failed one keeps its text.
CREATE TABLE replies (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    -- When it was delivered, withdrawn or dismissed. NULL while it is queued or failed.
    closed_at INTEGER,
    -- The whole reply as JSON, with its secrets masked.
    body TEXT NOT NULL,
    -- The text with its secrets, until the reply is closed. NULL when it has none.
    unmasked TEXT
) STRICT;

CREATE INDEX open_replies ON replies (agent_id) WHERE closed_at IS NULL;
CREATE INDEX closed_replies ON replies (closed_at) WHERE closed_at IS NOT NULL;

ALTER TABLE notifications ADD COLUMN agent_name TEXT;
ALTER TABLE notifications ADD COLUMN task TEXT;
-- The duration and the edited files of a finished or failed turn, as JSON.
ALTER TABLE notifications ADD COLUMN turn TEXT;
-- The agent's last message as JSON, where `message` is only its start. Lists never read it.
ALTER TABLE notifications ADD COLUMN last_message TEXT;
-- The cautions of a request for permission, as JSON. NULL when it has none.
ALTER TABLE notifications ADD COLUMN cautions TEXT;

-- The provider's id for a message to which the user may reply. NULL for any other delivery.
ALTER TABLE outbox ADD COLUMN turn_message_id TEXT;
CREATE INDEX turn_messages ON outbox (channel_id, turn_message_id)
    WHERE turn_message_id IS NOT NULL;

-- The waits that have ended, for the report of the time spent waiting. `body` is a wait as JSON.
CREATE TABLE waits (
    sequence INTEGER PRIMARY KEY,
    ended_at INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

CREATE INDEX waits_by_age ON waits (ended_at);

-- The times in which the user is known to have been at the desk, or away.
CREATE TABLE presence_spans (
    began_at INTEGER PRIMARY KEY,
    ended_at INTEGER NOT NULL,
    is_away INTEGER NOT NULL
) STRICT;

-- Only an active notification is snoozed or muted. `is_muted` follows from the table of mutes.
ALTER TABLE notifications ADD COLUMN snoozed_until INTEGER;
ALTER TABLE notifications ADD COLUMN is_muted INTEGER NOT NULL DEFAULT 0;
CREATE INDEX silenced_waits ON notifications (snoozed_until)
    WHERE status = 'active' AND needs_attention = 1 AND (snoozed_until NOT NULL OR is_muted);

CREATE TABLE mutes (
    -- Names the muted project or agent.
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL
) STRICT;
