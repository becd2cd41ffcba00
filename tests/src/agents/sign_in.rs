//! Writes made-up sign-ins, with which the agents behave as they do for subscribers.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::{AgentKind, CodingAgent, QuotaLimits};

/// The email address of the made-up account.
pub const EMAIL: &str = "dev@example.com";
/// When the tokens expire, in seconds since 1970. It is the year 2100, so that nothing renews them.
const TOKEN_EXPIRES_AT: u64 = 4_102_444_800;

impl CodingAgent<'_> {
    /// Makes the model's replies carry these limits, and the mock of OpenAI's service report them
    /// when asked.
    pub fn set_limits(&self, limits: QuotaLimits) {
        self.model.state().limits = Some(limits);
    }

    /// Makes the mock of OpenAI's service answer a request for the limits with this HTTP status.
    pub fn refuse_limits(&self, status: u16) {
        self.model.state().limits_error_status = Some(status);
    }

    /// Writes a sign-in into the agent's own files.
    pub fn sign_in(&mut self) {
        let home = self.home;
        if self.kind == AgentKind::Claude {
            self.has_api_key = false;
            let mut state: Value = serde_json::from_str(&home.read(".claude.json")).unwrap();
            state["oauthAccount"] =
                json!({"accountUuid": "1", "organizationUuid": "2", "emailAddress": EMAIL});
            home.write(".claude.json", state.to_string());
            let tokens = json!({"claudeAiOauth": {
                "accessToken": "dummy",
                "refreshToken": "dummy",
                "expiresAt": TOKEN_EXPIRES_AT * 1000,
                "scopes": ["user:inference", "user:profile"],
                "subscriptionType": "max",
            }});
            return home.write(".claude/.credentials.json", tokens.to_string());
        }

        let account =
            json!({"chatgpt_plan_type": "plus", "chatgpt_user_id": "1", "chatgpt_account_id": "2"});
        let claims = json!({
            "email": EMAIL,
            "exp": TOKEN_EXPIRES_AT,
            "https://api.openai.com/auth": account,
        });
        // A JWT with an empty header (`e30` is `{}` in base64) and a dummy signature.
        let token = format!("e30.{}.x", URL_SAFE_NO_PAD.encode(claims.to_string()));
        let tokens = json!({
            "id_token": token,
            "access_token": token,
            "refresh_token": "dummy",
            "account_id": "2",
        });
        let auth = json!({
            "auth_mode": "chatgpt",
            "tokens": tokens,
            "last_refresh": "2099-01-01T00:00:00Z",
        });
        home.write(".codex/auth.json", auth.to_string());
        let config = format!(
            "chatgpt_base_url = \"{}/backend-api\"\n[analytics]\nenabled = false\n",
            self.model.url()
        );
        home.write(".codex/config.toml", config);
    }
}
