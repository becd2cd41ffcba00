//! Writes the report that ends `doctor --interactive`, which is meant to be posted in public.
//!
//! A check keeps its detail only if that is known to hold none of the user's text. Even then,
//! paths, secrets and the names of the user and the machine are removed from it.

use agentnotify_hooks::agents;
use agentnotify_model::VERSION;
use agentnotify_model::api::Verdict;
use agentnotify_model::masking::mask;
use agentnotify_model::text::{base_name, one_line, shorten};
use agentnotify_platform::{DataDir, host_name, non_blank_env, system_name};

use super::finding::Finding;

/// The checks whose details are AgentNotify's and the system's own words. The others can name
/// accounts, machines, channels and projects, or quote a file.
const CHECKS_WITH_DETAILS: &[&str] = &[
    "WebView2",
    "broker",
    "command line",
    "database",
    "disk",
    "hooks",
    "hotkey",
    "jump",
    "jump hotkey",
    "pause",
    "port",
    "presence",
    "privacy",
    "queue",
    "secrets",
    "service",
    "start at login",
    "toasts",
    "tray",
    "workers",
];
const MAX_FACT_CHARS: usize = 80;
const SEPARATORS: [char; 2] = ['/', '\\'];
/// The endings of AgentNotify's own files, which show where a path ends.
const FILE_ENDINGS: [&str; 4] = [".db", ".json", ".key", ".sock"];

/// Returns the report, as a block of code in Markdown.
pub fn render(steps: &[Finding], checks: &[Finding], dir: &DataDir) -> String {
    let redactor = Redactor::for_this_user(dir);
    let checks: Vec<_> = checks.iter().map(without_private_detail).collect();
    let width = steps.iter().chain(&checks).map(|finding| finding.name.len()).max().unwrap_or(0);
    let row = |finding: &Finding| {
        let Finding { name, detail, .. } = finding;
        let line = format!("{:<4}  {name:<width$}  {}", finding.mark().1, redactor.redact(detail));
        line.trim_end().to_owned()
    };
    let mut lines = vec!["```text".to_owned(), format!("AgentNotify {VERSION}")];
    for (label, value) in surroundings() {
        // A system's name can have a slash, as Debian's does, and is not the user's text.
        let value = if label == "System" { value } else { redactor.redact(&value) };
        lines.push(format!("{label}: {}", shorten(&value, MAX_FACT_CHARS)));
    }
    for findings in [steps, &checks] {
        lines.push(String::new());
        lines.extend(findings.iter().map(row));
    }
    lines.push("```".to_owned());
    lines.join("\n")
}

/// Describes the system, the desktop and the terminal.
fn surroundings() -> [(&'static str, String); 3] {
    use std::env::consts::{ARCH, OS};

    let list = |parts: Vec<Option<String>>| {
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "unknown".to_owned() } else { parts.join(", ") }
    };
    let if_set = |variable, word: &str| non_blank_env(variable).map(|_| word.to_owned());
    let desktop = match OS {
        "macos" => "macOS".to_owned(),
        "windows" => "Windows".to_owned(),
        _ => list(vec![
            non_blank_env("XDG_CURRENT_DESKTOP"),
            if_set("WAYLAND_DISPLAY", "Wayland").or_else(|| if_set("DISPLAY", "X11")),
        ]),
    };
    let terminal = list(vec![
        non_blank_env("TERM_PROGRAM").or_else(|| non_blank_env("TERM")),
        non_blank_env("TERM_PROGRAM_VERSION"),
        if_set("WT_SESSION", "Windows Terminal"),
        if_set("ZELLIJ", "zellij"),
        if_set("SSH_CONNECTION", "over SSH"),
    ]);
    let system = system_name().unwrap_or_else(|| OS.to_owned());
    [("System", format!("{system}, {ARCH}")), ("Desktop", desktop), ("Terminal", terminal)]
}

/// Reduces a check to its verdict and its kind, unless its detail is known to be fit to publish.
fn without_private_detail(check: &Finding) -> Finding {
    let is_agent = agents::installers().any(|agent| agent.id() == check.name);
    if CHECKS_WITH_DETAILS.contains(&&*check.name)
        || (is_agent && check.verdict == Some(Verdict::Ok))
    {
        return check.clone();
    }
    // A link's check is named after the link.
    let name = if check.name.starts_with("link ") { "link" } else { &check.name };
    let detail = if check.verdict == Some(Verdict::Ok) { "" } else { "(details left out)" };
    Finding { name: name.to_owned(), detail: detail.to_owned(), ..check.clone() }
}

/// Removes from a line what would identify the user or their work.
struct Redactor {
    /// The folders that are replaced whole, since a space in one would hide where its path ends.
    folders: Vec<String>,
    /// The names of the user and the machine.
    names: Vec<String>,
}

impl Redactor {
    fn for_this_user(dir: &DataDir) -> Self {
        let homes: Vec<_> = ["HOME", "USERPROFILE"].into_iter().filter_map(non_blank_env).collect();
        let mut names: Vec<_> =
            ["USER", "LOGNAME", "USERNAME"].into_iter().filter_map(non_blank_env).collect();
        names.extend(homes.iter().filter_map(|home| base_name(home)).map(str::to_owned));
        names.push(host_name());
        let mut folders = vec![dir.path().display().to_string()];
        // A home of `/`, as in a container, is part of every path.
        folders.extend(homes.into_iter().filter(|home| home.len() > 1));
        Self { folders, names }
    }

    fn redact(&self, text: &str) -> String {
        let mut text = mask(&one_line(text)).replace("```", "'''");
        for folder in &self.folders {
            text = text.replace(folder, "/");
        }
        let mut text = without_paths(&text);
        for name in &self.names {
            text = without_name(&text, name);
        }
        text
    }
}

/// Replaces paths with `<path>`. Since a path may contain spaces, it replaces everything from the
/// first word that has a slash or a backslash to the end of the last such word's clause. Only the
/// name of a known kind of file ends it sooner.
fn without_paths(text: &str) -> String {
    let (Some(first), Some(last)) = (text.find(SEPARATORS), text.rfind(SEPARATORS)) else {
        return text.to_owned();
    };
    let start = text[..first].rfind(' ').map_or(0, |space| space + 1);
    let rest = &text[last..];
    let word = rest.split(' ').next().unwrap_or(rest).trim_end_matches([':', ',', ';']);
    let end = if FILE_ENDINGS.iter().any(|ending| word.ends_with(ending)) {
        last + word.len()
    } else {
        last + rest.find(": ").unwrap_or(rest.len())
    };
    format!("{}<path>{}", &text[..start], &text[end..])
}

/// Replaces a name, in any letter case, wherever it is not part of a longer word.
fn without_name(text: &str, name: &str) -> String {
    let (lower_text, lower_name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let mut result = String::new();
    let mut copied = 0;
    for (start, _) in lower_text.match_indices(&lower_name) {
        let end = start + name.len();
        let is_whole = !text[..start].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric);
        if is_whole && !name.is_empty() {
            result += &text[copied..start];
            result += "<name>";
            copied = end;
        }
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use agentnotify_model::api::Check;

    use super::*;

    #[test]
    fn paths_names_and_secrets_are_removed() {
        let redactor = Redactor {
            folders: vec![r"C:\Users\Ada King".to_owned(), "/home/ada".to_owned()],
            names: vec!["ada".to_owned(), "engine".to_owned()],
        };
        for (text, redacted) in [
            ("could not write /home/ada/a b/c: it is full", "could not write <path>: it is full"),
            (r"agentnotify is in C:\Users\Ada King", "agentnotify is in <path>"),
            (r"D:\plans\x.db is damaged", "<path> is damaged"),
            ("1 record in /srv/Acme Payroll", "1 record in <path>"),
            ("could not read /home/ada/Acme, Inc: it is gone", "could not read <path>: it is gone"),
            ("Ada@ENGINE was refused by the adapter", "<name>@<name> was refused by the adapter"),
            ("it said PASSWORD=hunter2hunter2", "it said PASSWORD=[masked]"),
            ("listening on 127.0.0.1:47821", "listening on 127.0.0.1:47821"),
        ] {
            assert_eq!(redactor.redact(text), redacted);
        }
    }

    #[test]
    fn a_check_that_is_not_known_to_be_harmless_keeps_only_its_verdict() {
        for (name, shown) in [("link payroll", "link"), ("claude", "claude"), ("new", "new")] {
            let check = without_private_detail(&Check::failed(name, "payroll", "").into());
            assert_eq!((&*check.name, &*check.detail), (shown, "(details left out)"));
            assert_eq!(check.verdict, Some(Verdict::Failed));
        }
    }
}
