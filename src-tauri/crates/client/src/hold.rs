use std::time::{Duration, Instant};

use agentnotify_model::{Question, QuestionId};

use crate::{Client, ClientError, Request, Response};

const RETRY_DELAY: Duration = Duration::from_millis(200);

impl Client {
    /// Sends an idempotent request. If the broker goes away before it replies, this tries for
    /// `patience` to send it to the next one.
    pub fn call_with_reconnect(
        &self,
        request: &Request,
        patience: Duration,
    ) -> Result<Response, ClientError> {
        let mut outcome = self.call(request);
        if outcome.as_ref().is_err_and(ClientError::may_have_arrived) {
            let lost_at = Instant::now();
            while matches!(outcome, Err(ClientError::Unreachable { .. }))
                && lost_at.elapsed() < patience
            {
                std::thread::sleep(RETRY_DELAY);
                outcome = self.call(request);
            }
        }
        outcome
    }

    /// Waits up to `time` for a question to be settled, and returns it as it then is.
    ///
    /// If this process dies meanwhile, the broker withdraws the question. If the broker goes away,
    /// this tries for `patience` to find the next one.
    pub fn hold_question(
        &self,
        id: QuestionId,
        time: Duration,
        patience: Duration,
    ) -> Result<Question, ClientError> {
        let deadline = Instant::now() + time;
        let mut lost_at = None;
        loop {
            let asked_at = Instant::now();
            let seconds =
                deadline.saturating_duration_since(asked_at).as_secs_f64().ceil().max(1.0) as u64;
            let request = Request::get("/v1/interactions").segment(&id.to_string()).segment("wait");
            let request = request.query("hold", Some(true)).query("timeout", Some(seconds));
            let patient = self.with_timeout(Duration::from_secs(seconds) + self.timeout);
            let (outcome, now) = (patient.fetch::<Question>(&request), Instant::now());
            // A request that lasted had reached a broker.
            lost_at.take_if(|_| outcome.is_ok() || now - asked_at > RETRY_DELAY);
            match outcome {
                Ok(question) if question.is_pending() && now < deadline => {}
                Err(ClientError::Unreachable { .. })
                    if now < deadline && now - *lost_at.get_or_insert(now) < patience => {}
                outcome => return outcome,
            }
            std::thread::sleep(RETRY_DELAY);
        }
    }
}
