//! Describes what differs between the real agents: their offline settings, and the words on their
//! screens.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::node_modules_dir;
use crate::{Home, free_port};

const DUMMY_API_KEY: &str = "dummy-key";

/// The title of the dialog that Codex opens before its prompt when its hooks are new or changed.
pub const HOOK_TRUST_DIALOG: &str = "Hooks need review";

/// A real coding agent that the tests can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentKind {
    /// Anthropic's Claude Code.
    Claude,
    /// OpenAI's Codex CLI.
    Codex,
    /// Google's Gemini CLI.
    Gemini,
    /// OpenCode 1, which runs its sessions in the terminal's process.
    OpenCode1,
    /// OpenCode 2, which runs its sessions in a background server.
    OpenCode2,
    /// GitHub's Copilot CLI.
    Copilot,
}

impl AgentKind {
    /// Returns the name that its notifications go under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::OpenCode1 | Self::OpenCode2 => "OpenCode",
            Self::Copilot => "Copilot CLI",
        }
    }

    /// Returns the name of the agent's command, which `agentnotify install` accepts too.
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode1 | Self::OpenCode2 => "opencode",
            Self::Copilot => "copilot",
        }
    }

    /// Returns the folder with the agent's program. Both versions of OpenCode claim the same name
    /// in npm's `.bin`, so their packages' own folders are used.
    pub(super) fn program_dir(self) -> PathBuf {
        let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        node_modules_dir().join(match self {
            Self::OpenCode1 => format!("opencode-linux-{processor}/bin"),
            Self::OpenCode2 => format!("@opencode/cli-linux-{processor}/bin"),
            _ => ".bin".to_owned(),
        })
    }

    /// Returns the arguments with which the agent is always started.
    pub(super) fn arguments(self, shared_server: bool) -> &'static [&'static str] {
        match self {
            // Claude Code would otherwise decide on permissions itself.
            Self::Claude => &["--permission-mode", "default"],
            Self::Codex if !shared_server => &["--no-daemon"],
            _ => &[],
        }
    }

    /// Returns the variables that point the agent at the scripted model and keep it offline.
    pub(super) fn environment(self, model_url: &str) -> Vec<(&'static str, &str)> {
        match self {
            Self::Claude => vec![
                ("ANTHROPIC_BASE_URL", model_url),
                ("ANTHROPIC_API_KEY", DUMMY_API_KEY),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
                ("CLAUDE_CODE_MAX_RETRIES", "0"),
                // Claude Code's switch for containers, without which root cannot bypass
                // permissions.
                ("IS_SANDBOX", "1"),
            ],
            Self::Codex => vec![("SCRIPTED_MODEL_KEY", DUMMY_API_KEY)],
            Self::Gemini => {
                vec![("GOOGLE_GEMINI_BASE_URL", model_url), ("GEMINI_API_KEY", DUMMY_API_KEY)]
            }
            // Version 1 would otherwise wait over a minute for npm's registry.
            Self::OpenCode1 | Self::OpenCode2 => {
                vec![
                    ("npm_config_offline", "true"),
                    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                    ("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "1"),
                ]
            }
            Self::Copilot => vec![
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_MODEL", "claude-sonnet-4.5"),
                ("COPILOT_PROVIDER_TYPE", "anthropic"),
                ("COPILOT_PROVIDER_BASE_URL", model_url),
                ("COPILOT_PROVIDER_API_KEY", DUMMY_API_KEY),
            ],
        }
    }

    /// Writes the settings that skip the agent's onboarding and make it trust the project.
    pub(super) fn write_settings(self, home: &Home, project: &Path, model_url: &str) {
        let project = project.to_str().unwrap();
        match self {
            Self::Claude => write_claude_settings(home, project),
            Self::Codex => write_codex_settings(home, project, model_url),
            Self::Gemini => write_gemini_settings(home, project),
            Self::OpenCode1 | Self::OpenCode2 => write_opencode_settings(home, model_url),
            Self::Copilot => {
                home.write(".copilot/config.json", json!({"trustedFolders": [project]}).to_string())
            }
        }
    }

    /// Returns whether the screen shows that the agent accepts input.
    pub(super) fn is_ready(self, screen: &str) -> bool {
        screen.contains(match self {
            Self::Claude => "❯",
            Self::Codex => "fake-model default",
            Self::Gemini => "Type your message",
            Self::OpenCode1 | Self::OpenCode2 => "· m fake",
            Self::Copilot => "/ commands",
        })
    }

    /// Returns the part of the screen that holds the typed input, from the last prompt sign on.
    pub(super) fn input_area(self, screen: &str) -> &str {
        let sign = match self {
            Self::Claude | Self::Copilot => "\n❯",
            Self::Codex => "\n›",
            Self::Gemini => "\n >",
            // Its input has no sign. It is the last few lines above the box's lower corner.
            Self::OpenCode1 | Self::OpenCode2 => {
                let above = &screen[..screen.rfind('╹').unwrap_or(0)];
                return above.rmatch_indices('\n').nth(7).map_or("", |(start, _)| &above[start..]);
            }
        };
        screen.rfind(sign).map_or("", |start| &screen[start..])
    }

    /// Returns text that appears only in the agent's prompt for approving a command.
    pub(super) fn approval_prompt(self) -> &'static str {
        match self {
            Self::Claude => "Do you want to proceed?",
            Self::Codex => "Would you like to run the following command?",
            Self::Gemini => "Allow execution of",
            Self::OpenCode1 | Self::OpenCode2 => "Permission required",
            Self::Copilot => "Do you want to run this command?",
        }
    }

    /// Returns how often Esc must be pressed to stop a turn.
    pub(super) fn escapes_to_interrupt(self) -> usize {
        match self {
            Self::Claude | Self::Codex | Self::Gemini => 1,
            Self::OpenCode1 | Self::OpenCode2 | Self::Copilot => 2,
        }
    }
}

fn write_claude_settings(home: &Home, project: &str) {
    let state = json!({
        "hasCompletedOnboarding": true,
        "hasSeenAutoDefaultNudge": true,
        "customApiKeyResponses": {"approved": [DUMMY_API_KEY]},
        "projects": {project: {"hasTrustDialogAccepted": true}},
    });
    home.write(".claude.json", format!("{state:#}"));
    home.write(".claude/settings.json", "{}\n");
}

fn write_codex_settings(home: &Home, project: &str, model_url: &str) {
    let config = format!(
        r#"model = "fake-model"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
apps = false
daemon_updates = false
plugins = false

[tui]
animations = false
show_tooltips = false

[model_providers.scripted]
name = "Scripted"
base_url = "{model_url}/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.{project:?}]
trust_level = "trusted"
"#
    );
    home.write(".codex/config.toml", config);
}

fn write_gemini_settings(home: &Home, project: &str) {
    let settings = json!({
        "general": {
            "enableAutoUpdate": false,
            "enableAutoUpdateNotification": false,
        },
        "model": {"name": "gemini-2.5-flash"},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "tools": {"useRipgrep": false},
    });
    home.write(".gemini/settings.json", format!("{settings:#}"));
    // Ctrl-Z is also its key for undo, which at times puts the last prompt back into the input.
    let bindings = json!([{"command": "-edit.undo", "key": "ctrl+z"}]);
    home.write(".gemini/keybindings.json", bindings.to_string());
    home.write(".gemini/trustedFolders.json", json!({project: "TRUST_FOLDER"}).to_string());
}

fn write_opencode_settings(home: &Home, model_url: &str) {
    let provider = json!({
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": format!("{model_url}/v1"), "apiKey": DUMMY_API_KEY},
        "models": {"m": {}},
    });
    let settings = json!({
        "model": "fake/m",
        "provider": {"fake": provider},
        "autoupdate": false,
        "permission": {"bash": {"*": "ask"}, "edit": "ask"},
    });
    home.write(".config/opencode/opencode.json", format!("{settings:#}"));
    // Version 2's server would otherwise take a fixed port, which the developer's own may use.
    home.write(".config/opencode/service.json", json!({"port": free_port()}).to_string());
}
