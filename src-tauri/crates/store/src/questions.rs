use agentnotify_model::question::{QuestionFilter, QuestionStatus};
use agentnotify_model::{NotificationId, Question, QuestionId, Timestamp};
use rusqlite::{named_params, params};

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    pub fn save_question(self, question: &Question) -> Result<()> {
        let Question { id, notification_id, status, updated_at, expires_at, .. } = question;
        self.execute(
            "INSERT INTO questions (id, notification_id, status, updated_at, expires_at, body)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT (id) DO UPDATE SET status = ?3, updated_at = ?4, body = ?6",
            params![
                id.to_string(),
                notification_id.to_string(),
                status.as_str(),
                updated_at.as_micros(),
                expires_at.as_micros(),
                rows::to_json(question)?
            ],
        )
        .map(drop)
    }

    pub fn question(self, id: QuestionId) -> Result<Option<Question>> {
        Ok(self.documents("SELECT body FROM questions WHERE id = ?", [id.to_string()])?.pop())
    }

    /// The last one that this notification showed. Only that can be pending.
    pub fn question_of(self, notification: NotificationId) -> Result<Option<Question>> {
        let sql =
            "SELECT body FROM questions WHERE notification_id = ? ORDER BY sequence DESC LIMIT 1";
        Ok(self.documents(sql, [notification.to_string()])?.pop())
    }

    pub fn pending_question_of(self, notification: NotificationId) -> Result<Option<Question>> {
        Ok(self.question_of(notification)?.filter(Question::is_pending))
    }

    /// Newest first.
    pub fn questions(self, filter: &QuestionFilter) -> Result<Vec<Question>> {
        // Spelled out, since SQLite picks a partial index by the text of the condition.
        let source = match filter.status {
            Some(QuestionStatus::Pending) => {
                "INDEXED BY pending_questions WHERE status = 'pending' AND"
            }
            _ => "WHERE",
        };
        let sql = format!(
            "SELECT body FROM questions {source} (:status IS NULL OR status = :status)
             AND (:agent IS NULL OR body ->> 'agent' = :agent)
             AND (:project IS NULL OR body ->> 'project' = :project)
             AND (:session IS NULL OR body ->> 'session_id' = :session)
             AND (:prefix IS NULL OR instr(id, :prefix) = 1 OR instr(notification_id, :prefix) = 1)
             ORDER BY sequence DESC LIMIT :limit"
        );
        let values = named_params! {
            ":status": filter.status.map(QuestionStatus::as_str),
            ":agent": filter.agent,
            ":project": filter.project,
            ":session": filter.session,
            ":prefix": filter.id_prefix,
            ":limit": i64::try_from(filter.limit).unwrap_or(i64::MAX),
        };
        self.documents(&sql, values)
    }

    pub fn count_pending_questions(self) -> Result<u32> {
        let sql = "SELECT count(*) FROM questions WHERE status = 'pending'";
        Ok(self.0.prepare_cached(sql)?.query_one([], |row| row.get(0))?)
    }

    pub fn overdue_questions(self, now: Timestamp) -> Result<Vec<Question>> {
        self.documents(
            "SELECT body FROM questions WHERE status = 'pending' AND expires_at <= ?",
            [now.as_micros()],
        )
    }

    pub fn next_expiry(self) -> Result<Option<Timestamp>> {
        let mut statement = self
            .0
            .prepare_cached("SELECT min(expires_at) FROM questions WHERE status = 'pending'")?;
        Ok(statement.query_one([], |row| row.get::<_, Option<i64>>(0))?.map(Timestamp::from_micros))
    }

    /// Deletes up to `limit` questions that were settled before `cutoff`.
    pub fn prune_questions(self, cutoff: Timestamp, limit: u32) -> Result<usize> {
        self.execute(
            "DELETE FROM questions WHERE sequence IN (
                SELECT sequence FROM questions WHERE status <> 'pending' AND updated_at < ? LIMIT ?)",
            params![cutoff.as_micros(), limit],
        )
    }
}
