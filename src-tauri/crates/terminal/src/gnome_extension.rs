//! Installs, inspects and removes AgentNotify's extension of GNOME Shell, without which no window
//! can be raised in GNOME on Wayland. The `native` crate calls the extension once it runs.

use std::collections::BTreeSet;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use agentnotify_model::api::{GnomeExtension, GnomeExtensionState as State};
use agentnotify_platform::tool::{DeadlineRunner, ToolCall, ToolError, ToolRunner};
use agentnotify_platform::{FileContext, gsettings, non_blank_env, private};

const UUID: &str = "agentnotify@agentnotify.dev";
const SOURCE: &str = include_str!("gnome_extension/extension.js");
/// The version of [`SOURCE`]. GNOME reports the one that it loaded, which may not be the file's.
const REVISION: u32 = 1;
/// The first GNOME whose extensions are ES modules. Earlier ones load only plain scripts.
const FIRST_WITH_MODULES: u32 = 45;
const SCRIPT_VERSIONS: RangeInclusive<u32> = 42..=44;
const MODULE_VERSIONS: RangeInclusive<u32> = FIRST_WITH_MODULES..=50;

const SHELL_SCHEMA: &str = "org.gnome.shell";
const ENABLED_KEY: &str = "enabled-extensions";
const DISABLED_KEY: &str = "disabled-extensions";
/// How long GNOME's programs may take in all.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The installer of the extension for one user.
pub struct Installer {
    folder: PathBuf,
    tools: Box<dyn ToolRunner>,
}

impl Installer {
    /// Creates an installer for the current user. Its calls share one deadline.
    pub fn for_user() -> Result<Self, ToolError> {
        let folder = |name| non_blank_env(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let data = folder("XDG_DATA_HOME").or_else(|| Some(folder("HOME")?.join(".local/share")));
        let data = data.ok_or_else(|| ToolError::new("HOME is not set to an absolute path"))?;
        Ok(Self {
            folder: data.join("gnome-shell/extensions").join(UUID),
            tools: Box::new(DeadlineRunner::with_timeout(TIMEOUT)),
        })
    }

    /// Writes the extension's files for the installed GNOME, and turns the extension on.
    pub fn install(&self) -> Result<GnomeExtension, ToolError> {
        let files = files_for(self.gnome_version()?);
        let created = fs::create_dir_all(&self.folder).file_context("create", &self.folder);
        created.map_err(ToolError::new)?;
        for (name, content) in files {
            let written = private::replace(&self.folder.join(name), content.as_bytes());
            written.map_err(ToolError::new)?;
        }
        // `gnome-extensions enable` refuses an extension that was not there at the login.
        gsettings::set_listed([SHELL_SCHEMA, DISABLED_KEY], UUID, false, &*self.tools)?;
        gsettings::set_listed([SHELL_SCHEMA, ENABLED_KEY], UUID, true, &*self.tools)?;
        let status = self.status()?;
        // `gsettings set` succeeds even when it could not reach the desktop.
        if status.state == State::TurnedOff {
            return Err(ToolError::new("GNOME's settings cannot be changed from this session"));
        }
        Ok(status)
    }

    /// Deletes the extension's files, and turns it off, which takes effect at once.
    pub fn uninstall(&self) -> Result<GnomeExtension, ToolError> {
        if self.folder.exists() {
            let deleted = fs::remove_dir_all(&self.folder).file_context("delete", &self.folder);
            deleted.map_err(ToolError::new)?;
            for key in [ENABLED_KEY, DISABLED_KEY] {
                gsettings::set_listed([SHELL_SCHEMA, key], UUID, false, &*self.tools)?;
            }
        }
        self.status()
    }

    /// Returns the extension's state, from its files, GNOME's settings and the running Shell.
    pub fn status(&self) -> Result<GnomeExtension, ToolError> {
        if !self.folder.exists() {
            return Ok(describe(State::NotInstalled, "is not installed", None));
        }
        for (name, content) in files_for(self.gnome_version()?) {
            if fs::read_to_string(self.folder.join(name)).ok() != Some(content) {
                let detail = "is for another version of AgentNotify or GNOME";
                return Ok(describe(State::Outdated, detail, None));
            }
        }
        if !self.is_listed(ENABLED_KEY)? || self.is_listed(DISABLED_KEY)? {
            return Ok(describe(State::TurnedOff, "is turned off", None));
        }
        if gsettings::read_flag(SHELL_SCHEMA, "disable-user-extensions", &*self.tools)? {
            let detail = "cannot run, since all extensions are turned off";
            let remedy = "Turn them on in GNOME's Extensions app.";
            return Ok(describe(State::Blocked, detail, Some(remedy)));
        }
        Ok(match self.tools.run(&info_call()) {
            Ok(info) => judge_loaded(&info),
            Err(error) => judge_unanswered(&error),
        })
    }

    fn is_listed(&self, key: &str) -> Result<bool, ToolError> {
        Ok(gsettings::read_names(SHELL_SCHEMA, key, &*self.tools)?.iter().any(|name| name == UUID))
    }

    /// Returns the major version of the GNOME that the next login starts.
    fn gnome_version(&self) -> Result<u32, ToolError> {
        let output = self.tools.run(&ToolCall::new("gnome-shell", &["--version"]))?;
        let number = output.trim().trim_start_matches("GNOME Shell ").split('.').next();
        let oldest = *SCRIPT_VERSIONS.start();
        match number.and_then(|number| number.parse().ok()) {
            Some(version) if version >= oldest => Ok(version),
            Some(_) => Err(ToolError::new(format!("the extension needs GNOME {oldest} or later"))),
            None => Err(ToolError::new("the version of gnome-shell was not understood")),
        }
    }
}

/// Returns the state on a desktop that needs no extension.
pub fn unneeded() -> GnomeExtension {
    describe(State::Unneeded, "is only for GNOME on Wayland", None)
}

fn describe(state: State, predicate: &str, remedy: Option<&str>) -> GnomeExtension {
    let detail = format!("the GNOME extension {predicate}");
    GnomeExtension { state, detail, remedy: remedy.map(str::to_owned) }
}

/// Returns the call that asks the running Shell what it knows of the extension.
fn info_call() -> ToolCall {
    let line = format!(
        "call --session --dest org.gnome.Shell --object-path /org/gnome/Shell \
         --method org.gnome.Shell.Extensions.GetExtensionInfo {UUID}"
    );
    ToolCall::new("gdbus", &line.split(' ').collect::<Vec<_>>())
}

/// Judges a failure of [`info_call`]. If no Shell runs, the next login loads the extension.
fn judge_unanswered(error: &ToolError) -> GnomeExtension {
    const SIGNS_OF_NO_SHELL: [&str; 3] = ["ServiceUnknown", "NameHasNoOwner", "Error connecting"];
    let reason = error.to_string();
    if SIGNS_OF_NO_SHELL.iter().any(|sign| reason.contains(sign)) {
        return judge_loaded("");
    }
    let detail = format!("is installed, but GNOME could not be asked whether it runs: {reason}");
    let remedy = "See whether it runs in GNOME's Extensions app. A new one needs a new login.";
    describe(State::Blocked, &detail, Some(remedy))
}

/// Judges the Shell's answer to [`info_call`], for an extension that is current and turned on.
fn judge_loaded(info: &str) -> GnomeExtension {
    // Two of GNOME's codes for an extension's state. With any other, the extension runs, or is only
    // paused while the screen is locked.
    const FAILED: u32 = 3;
    const FOR_ANOTHER_GNOME: u32 = 4;
    let has = |key: &str, value: u32| info.contains(&format!("'{key}': <{value}.0>"));
    if !has("version", REVISION) || has("state", FOR_ANOTHER_GNOME) {
        let remedy = "Log out and in again. GNOME loads extensions only at login.";
        describe(State::NeedsLogin, "is installed, and starts at your next login", Some(remedy))
    } else if has("state", FAILED) {
        let remedy = "Log out and in again. If it still fails, GNOME's Extensions app says why.";
        describe(State::Blocked, "failed to start", Some(remedy))
    } else {
        describe(State::Active, "is running", None)
    }
}

/// Returns the name and the content of each of the extension's files, for one version of GNOME.
fn files_for(gnome_version: u32) -> [(&'static str, String); 2] {
    let (code, known_versions) = if gnome_version >= FIRST_WITH_MODULES {
        (SOURCE.to_owned(), MODULE_VERSIONS)
    } else {
        (module_to_script(SOURCE), SCRIPT_VERSIONS)
    };
    // GNOME refuses an extension that does not list its version.
    let versions: BTreeSet<u32> = known_versions.chain([gnome_version]).collect();
    let metadata = serde_json::json!({
        "uuid": UUID,
        "name": "AgentNotify",
        "description": "Lets AgentNotify raise a waiting agent's terminal, stay quiet about the \
                        one you are looking at, and open its popover beside its icon.",
        "version": REVISION,
        "shell-version": versions.iter().map(u32::to_string).collect::<Vec<_>>(),
    });
    [("extension.js", code), ("metadata.json", format!("{metadata:#}\n"))]
}

/// Rewrites the module's imports and its export in the way of GNOME 44 and older.
fn module_to_script(module: &str) -> String {
    let mut script = String::new();
    for line in module.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        script += &match words[..] {
            ["import", "*", "as", "Main", ..] => "const Main = imports.ui.main;".to_owned(),
            ["import", name, "from", _] => format!("const {name} = imports.gi.{name};"),
            ["export", "default", "class", name, "{"] => {
                format!("function init() {{\n  return new {name}();\n}}\n\nclass {name} {{")
            }
            _ => line.to_owned(),
        };
        script.push('\n');
    }
    script
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;

    use super::*;

    #[test]
    fn each_gnome_gets_its_own_kind_of_code_and_is_listed() {
        for (version, is_module) in [(42, false), (44, false), (45, true), (63, true)] {
            let [(_, code), (_, metadata)] = files_for(version);
            assert_eq!(code.contains("\nimport ") || code.contains("\nexport "), is_module);
            assert!(metadata.contains(&format!("\"{version}\"")), "{metadata}");
            assert_eq!(metadata.contains("\"46\""), is_module);
        }
    }

    #[test]
    fn only_a_missing_shell_means_that_the_next_login_starts_it() {
        for (reason, expected) in [
            ("gdbus failed: org.freedesktop.DBus.Error.ServiceUnknown", "at your next login"),
            ("gdbus was not found", "whether it runs: gdbus was not found"),
            ("gdbus did not answer in time", "whether it runs: gdbus did not answer in time"),
        ] {
            let detail = judge_unanswered(&ToolError::new(reason)).detail;
            assert!(detail.ends_with(expected), "{detail}");
        }
    }

    #[test]
    fn the_state_follows_the_files_the_settings_and_the_shell() {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files_for(46) {
            fs::write(folder.path().join(name), content).unwrap();
        }
        let (gnome, ours, none) = ("GNOME Shell 46.2\n", &*format!("['{UUID}']"), "@as []");
        let info =
            |version, state| format!("({{'version': <{version}.0>, 'state': <{state}.0>}},)");
        for (replies, expected) in [
            (&["GNOME Shell 44.1"][..], State::Outdated),
            (&["GNOME Shell 63.beta"], State::Outdated),
            (&[gnome, none], State::TurnedOff),
            (&[gnome, ours, ours], State::TurnedOff),
            (&[gnome, ours, none, "true"], State::Blocked),
            (&[gnome, ours, none, "false"], State::Blocked),
            (&[gnome, ours, none, "false", "(@a{sv} {},)"], State::NeedsLogin),
            (&[gnome, ours, none, "false", &info(REVISION - 1, 1)], State::NeedsLogin),
            (&[gnome, ours, none, "false", &info(REVISION, 3)], State::Blocked),
            (&[gnome, ours, none, "false", &info(REVISION, 1)], State::Active),
        ] {
            let tools = Box::new(ScriptedRunner::new(replies));
            let installer = Installer { folder: folder.path().to_owned(), tools };
            assert_eq!(installer.status().unwrap().state, expected, "{replies:?}");
        }
    }
}
