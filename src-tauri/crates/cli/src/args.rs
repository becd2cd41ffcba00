//! The commands. Each one's flags and examples are beside its code.

mod topics;

use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{
    agent, answer, ask, channel, completions, config, doctor, follow, health, host, inbox, install,
    interactions, jump, link, list, logs, notification, outbox, pause, quota, route, run, send,
    service, source, status, subscription, test, timer, ui, usage, why,
};
use crate::connection::ConnectionArgs;
use crate::error::Result;
use crate::flags::CommonArgs;
use crate::json_command::JsonCommand;
use crate::{hook, output};

const AFTER_HELP: &str = "\
Examples:
  agentnotify \"Build finished\"
  agentnotify send --type input_required --title \"Need a decision\" --message \"A or B?\"
  agentnotify list --unresolved
  agentnotify help send

Exit codes: 0 success; 2 send's token was refused; 3 no such id; 4 nobody answered; 1 anything else.";

/// Tell a person that a coding agent needs them.
#[derive(Parser)]
#[command(name = "agentnotify", bin_name = "agentnotify", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Send a notification
    Send(Box<send::Args>),
    /// List notifications, newest first
    List(list::Args),
    /// Print one notification
    #[command(after_help = "Examples:\n  agentnotify get 3f9c\n  agentnotify get --key deploy")]
    Get(notification::NotificationArgs),
    /// Mark a notification as done
    #[command(
        after_help = "Examples:\n  agentnotify resolve 3f9c\n  agentnotify resolve --key deploy"
    )]
    Resolve(notification::ResolveArgs),
    /// Close a notification without having acted on it
    #[command(
        after_help = "Examples:\n  agentnotify dismiss 3f9c\n  agentnotify dismiss --key deploy"
    )]
    Dismiss(notification::NotificationArgs),
    /// Ask the person a question, and wait for the answer
    Ask(ask::Args),
    /// Answer a question (for people, not agents)
    Answer(answer::Args),
    /// Open, list, wait for and settle questions, step by step
    Interactions(interactions::Args),
    /// Run a command, and notify when it ends
    Run(run::Args),
    /// Register and list agents
    Agent(agent::Args),
    /// Have events arrive in this agent's inbox, such as a pull request's
    Follow(follow::Args),
    /// Stop following, with the same words
    #[command(after_help = "Example:\n  agentnotify unfollow github pr acme/shop 167 --with-ci")]
    Unfollow(follow::Args),
    /// Have a message arrive in this agent's inbox at set times
    Timer(timer::Args),
    /// Add and list providers' addresses and credentials
    Host(host::Args),
    /// Add, inspect and feed streams of events
    Source(source::Args),
    /// Copy a stream's matching events to an inbox
    Subscription(subscription::Args),
    /// Forget what is old now, instead of within the hour
    #[command(after_help = "Example:\n  agentnotify gc")]
    Gc(JsonCommand),
    /// Say in one line what is waiting, and what quota is left
    Status(status::Args),
    /// Show how much of each Claude and Codex account's allowance is left
    Quota(quota::Args),
    /// Show where the tokens went
    Usage(usage::Args),
    /// Work through what is pending, or an agent's own inbox
    Inbox(inbox::Args),
    /// Go to the terminal that is waiting
    Jump(jump::Args),
    /// Say what each surface did with a notification, and why
    Why(why::Args),
    /// Bring other machines' agents into the list
    Link(link::Args),
    /// Open the popover
    #[command(after_help = "Example, in sway's config:\n  bindsym $mod+a exec agentnotify open")]
    Open(ConnectionArgs),
    /// Stop toasts for a while (for people, not agents)
    Pause(pause::PauseArgs),
    /// End a pause (for people, not agents)
    #[command(after_help = "Example:\n  agentnotify resume")]
    Resume(CommonArgs),
    /// Open the inbox, history and settings in a browser (for people, not agents)
    Ui(ui::Args),
    /// Read and change settings and sounds (for people, not agents)
    Config(config::Args),
    /// Send copies to a phone, a chat or a server (for people, not agents)
    Channel(channel::Args),
    /// Choose what goes to each channel, and when (for people, not agents)
    Route(route::Args),
    /// List and retry deliveries to channels (for people, not agents)
    Outbox(outbox::Args),
    /// Connect coding agents (for people, not agents)
    Install(install::InstallArgs),
    /// Take AgentNotify out of coding agents' settings (for people, not agents)
    Uninstall(install::UninstallArgs),
    /// Install only an agent's hooks (for people, not agents)
    InstallHarness(install::HarnessArgs),
    /// Install only the skill that teaches an agent to notify and ask
    InstallSkill(install::SkillArgs),
    /// Run agentnotifyd from login on (for people, not agents)
    Service(service::Args),
    /// What coding agents' hooks call
    Hook(hook::Args),
    /// Serve the tools for agents over the Model Context Protocol
    #[command(
        after_help = "`agentnotify install` sets it up.\n\nExample:\n  claude mcp add agentnotify -- agentnotify mcp"
    )]
    Mcp,
    /// Send a test notification through the real path
    Test(test::Args),
    /// Check the whole setup, and say how to mend it
    Doctor(doctor::Args),
    /// Print the broker's health
    #[command(after_help = "Example:\n  agentnotify health")]
    Health(health::Args),
    /// Print the token for the HTTP API
    #[command(
        after_help = "Example:\n  curl -H \"Authorization: Bearer $(agentnotify token)\" 127.0.0.1:47821/v1/health"
    )]
    Token,
    /// Print the end of the log
    Logs(logs::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Cli {
    /// `None` if the words asked for help or the version, which has then been printed.
    pub fn parse_args(words: Vec<String>) -> Result<Option<Self>> {
        // Building every command's flags would take longer than most of what agents run does.
        let quickly = match words.first().map(String::as_str) {
            Some("send") => parse_single_command(&words).map(Box::new).map(Command::Send),
            Some("agent") => parse_single_command(&words).map(Command::Agent),
            Some("inbox") => parse_single_command(&words).map(Command::Inbox),
            _ => None,
        };
        if let Some(command) = quickly {
            return Ok(Some(Self { command }));
        }
        let words = follow::move_own_flags_first(words);
        let command = Self::build_command().no_binary_name(true);
        match command
            .try_get_matches_from(words)
            .and_then(|matches| Self::from_arg_matches(&matches))
        {
            Ok(cli) => Ok(Some(cli)),
            Err(error) if error.use_stderr() => Err(error.into()),
            Err(text) => output::line(text.render().ansi().to_string().trim_end()).map(|()| None),
        }
    }

    pub fn build_command() -> clap::Command {
        topics::group_help_by_topic(make_lenient(Self::command()))
    }
}

/// `None` for anything that has to be explained, which takes the whole definition.
fn parse_single_command<A: Args>(words: &[String]) -> Option<A> {
    let matches = make_lenient(A::augment_args(clap::Command::new("agentnotify")))
        .try_get_matches_from(words);
    A::from_arg_matches(&matches.ok()?).ok()
}

/// A flag's value may start with `-`, and a flag that is given again wins.
fn make_lenient(command: clap::Command) -> clap::Command {
    let command = command.args_override_self(true).mut_args(|arg| {
        let needs_value = matches!(arg.get_action(), ArgAction::Set | ArgAction::Append)
            && arg.get_num_args().is_none();
        if needs_value && !arg.is_positional() { arg.allow_hyphen_values(true) } else { arg }
    });
    command.mut_subcommands(make_lenient)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::implicit_send::RESERVED_COMMANDS;

    fn reference(command: &mut clap::Command, text: &mut String) {
        let name = command.get_bin_name().unwrap_or("agentnotify").to_owned();
        let help = command.render_help().to_string();
        let lines: Vec<_> = help.lines().map(str::trim_end).collect();
        text.push_str(&format!("\n## `{name}`\n\n```text\n{}\n```\n", lines.join("\n")));
        command
            .get_subcommands_mut()
            .filter(|sub| sub.get_name() != "help" && !sub.is_hide_set())
            .for_each(|sub| reference(sub, text));
    }

    #[test]
    fn every_command_is_reserved_and_shows_an_example() {
        for command in Cli::build_command().get_subcommands() {
            assert!(RESERVED_COMMANDS.contains(&command.get_name()), "{command}");
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&format!("agentnotify {command}")), "{command}");
        }
    }

    #[test]
    fn the_committed_reference_is_current() {
        let mut text = "# Command reference\n\nGenerated from `agentnotify help` by `UPDATE=1 scripts/test`.\n".to_owned();
        let mut command = Cli::build_command();
        command.build();
        reference(&mut command, &mut text);
        let path = "../../../docs/commands.md";
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), text, "run again with UPDATE=1");
    }
}
