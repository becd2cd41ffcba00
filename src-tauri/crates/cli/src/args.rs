//! Lists the commands, parses the command line, and passes it to the chosen command.
//!
//! Each command's flags and examples are in its own module under `commands`. Doc comments on clap
//! types are the text of `--help`, from which a test generates docs/reference/commands.md.

mod topics;

use agentnotify_client::Client;
use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{
    agent, answer, ask, channel, completions, config, doctor, follow, gnome_extension, health,
    host, inbox, install, interactions, jump, link, list, logs, mute, notification, outbox, pause,
    quota, reply, route, run, send, service, snooze, source, status, subscription, test, timer, ui,
    usage, waits, why,
};
use crate::connection::{Connection, ConnectionArgs};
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

Exit codes:
  0  success
  2  the token was refused (send only)
  3  the id was not found
  4  nobody answered
  1  any other failure";

/// Tells you when a coding agent needs you.
#[derive(Parser)]
#[command(name = "agentnotify", bin_name = "agentnotify", version, after_help = AFTER_HELP)]
pub struct Cli {
    /// The command to run.
    #[command(subcommand)]
    pub command: Command,
}

/// The top-level commands. `topics` decides the order in which the help lists them.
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
    /// Close a notification without acting on it
    #[command(
        after_help = "Examples:\n  agentnotify dismiss 3f9c\n  agentnotify dismiss --key deploy"
    )]
    Dismiss(notification::NotificationArgs),
    /// Ask the user a question, and wait for the answer
    Ask(ask::Args),
    /// Answer a question (for people, not agents)
    Answer(answer::Args),
    /// Send an agent its next prompt (for people, not agents)
    Reply(reply::Args),
    /// Open, list, wait for and answer questions in separate steps, for scripts
    Interactions(interactions::Args),
    /// Run a command, and notify when it ends
    Run(run::Args),
    /// Register and list agents
    Agent(agent::Args),
    /// Deliver outside events, such as a pull request's reviews, to this agent's inbox
    Follow(follow::Args),
    /// Stop following; takes the same arguments as follow
    #[command(after_help = "Example:\n  agentnotify unfollow github pr acme/shop 167 --with-ci")]
    Unfollow(follow::Args),
    /// Schedule a message for an agent's inbox, or a reminder for yourself
    Timer(timer::Args),
    /// Manage the addresses and credentials of providers such as GitHub
    Host(host::Args),
    /// Manage the event streams that agents subscribe to
    Source(source::Args),
    /// Deliver a source's matching events to an agent's inbox
    Subscription(subscription::Args),
    /// Delete expired data now, instead of in the hourly clean-up
    #[command(after_help = "Example:\n  agentnotify gc")]
    Gc(JsonCommand),
    /// Print one line on what is waiting, and how much quota is left
    Status(status::Args),
    /// Show how much of each Claude and Codex account's quota is left
    Quota(quota::Args),
    /// Show token usage and cost by day, model, project, session or account
    Usage(usage::Args),
    /// Show how long agents waited for you, and the commands that you approve most
    Waits(waits::Args),
    /// Work through pending notifications, or read an agent's own inbox
    Inbox(inbox::Args),
    /// Show the live list in this terminal; the same as inbox tui (for people, not agents)
    #[command(after_help = "Press ? in it for the keys.\n\nExample:\n  agentnotify tui")]
    Tui {
        #[command(flatten)]
        args: crate::tui::Args,
        #[command(flatten)]
        connection_args: ConnectionArgs,
    },
    /// Switch to the terminal of an agent that is waiting
    Jump(jump::Args),
    /// Put off a notification that needs you (for people, not agents)
    Snooze(snooze::Args),
    /// Silence a project or an agent, or list the mutes (for people, not agents)
    Mute(mute::MuteArgs),
    /// End a mute (for people, not agents)
    Unmute(mute::UnmuteArgs),
    /// Explain where a notification was shown or held back, and why
    Why(why::Args),
    /// Connect other machines, so that their agents appear in your list
    Link(link::Args),
    /// Open the tray app's popover
    #[command(after_help = "Example, in sway's config:\n  bindsym $mod+a exec agentnotify open")]
    Open(ConnectionArgs),
    /// Pause toasts (for people, not agents)
    Pause(pause::PauseArgs),
    /// Show toasts again after a pause (for people, not agents)
    #[command(after_help = "Example:\n  agentnotify resume")]
    Resume(CommonArgs),
    /// Open the list, history and settings in a browser (for people, not agents)
    Ui(ui::Args),
    /// Read and change settings and sounds (for people, not agents)
    Config(config::Args),
    /// Forward notifications to a phone, a chat or a server (for people, not agents)
    Channel(channel::Args),
    /// Choose which notifications go to each channel (for people, not agents)
    Route(route::Args),
    /// List and retry deliveries to channels (for people, not agents)
    Outbox(outbox::Args),
    /// Connect coding agents (for people, not agents)
    Install(install::InstallArgs),
    /// Remove AgentNotify from coding agents' settings (for people, not agents)
    Uninstall(install::UninstallArgs),
    /// Install only an agent's hooks (for people, not agents)
    InstallHarness(install::HarnessArgs),
    /// Install only the skill that teaches an agent to notify and ask
    InstallSkill(install::SkillArgs),
    /// Run agentnotifyd in the background at each login (for people, not agents)
    Service(service::Args),
    /// Install or remove the extension that jumps need in GNOME on Wayland
    GnomeExtension(gnome_extension::Args),
    /// Report a coding agent's event; the installed hooks run this
    Hook(hook::Args),
    /// Serve the tools for agents over the Model Context Protocol
    #[command(after_help = "`agentnotify install` sets this up for you.\n\n\
                      Example:\n  claude mcp add agentnotify -- agentnotify mcp")]
    Mcp,
    /// Send a test notification, and check that it arrives
    Test(test::Args),
    /// Check the whole setup, and suggest fixes
    Doctor(doctor::Args),
    /// Print the health of the broker, the background process that holds notifications
    #[command(after_help = "Example:\n  agentnotify health")]
    Health(health::Args),
    /// Print the token for the HTTP API
    #[command(after_help = "Example:\n  curl -H \"Authorization: Bearer $(agentnotify token)\" \
                      127.0.0.1:47821/v1/health")]
    Token,
    /// Print the last lines of the log
    Logs(logs::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Cli {
    /// Parses the arguments that follow the program's name.
    ///
    /// Returns `None` if they asked for help or the version, which has then been printed.
    pub fn parse_args(words: Vec<String>) -> Result<Option<Self>> {
        // Agents run these commands often, and building the flags of every command would take
        // longer than the command itself.
        let parsed_alone = match words.first().map(String::as_str) {
            Some("send") => parse_single_command(&words).map(Box::new).map(Command::Send),
            Some("agent") => parse_single_command(&words).map(Command::Agent),
            Some("inbox") => parse_single_command(&words).map(Command::Inbox),
            _ => None,
        };
        if let Some(command) = parsed_alone {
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
            // clap returns the help and the version as errors too.
            Err(help) => {
                output::line(help.render().ansi().to_string().trim_end())?;
                Ok(None)
            }
        }
    }

    /// Returns the full clap definition, for parsing, help and shell completions.
    pub fn build_command() -> clap::Command {
        topics::group_help_by_topic(make_lenient(Self::command()))
    }
}

/// Parses the arguments with one command's definition alone.
///
/// Returns `None` for an error or a request for help, since their texts need the full definition.
fn parse_single_command<A: Args>(words: &[String]) -> Option<A> {
    let matches = make_lenient(A::augment_args(clap::Command::new("agentnotify")))
        .try_get_matches_from(words);
    A::from_arg_matches(&matches.ok()?).ok()
}

/// Lets a flag's value start with `-`, and lets a repeated flag override the earlier one.
fn make_lenient(command: clap::Command) -> clap::Command {
    let command = command.args_override_self(true).mut_args(|arg| {
        // A flag with an explicit `num_args` may have an optional value, and must not swallow the
        // next flag.
        let needs_value = matches!(arg.get_action(), ArgAction::Set | ArgAction::Append)
            && arg.get_num_args().is_none();
        if needs_value && !arg.is_positional() { arg.allow_hyphen_values(true) } else { arg }
    });
    command.mut_subcommands(make_lenient)
}

/// Runs a parsed command.
pub fn run(command: Command) -> Result {
    match command {
        Command::Send(args) => send::run(*args),
        Command::List(args) => list::run(args),
        Command::Get(args) => notification::get(args),
        Command::Resolve(args) => notification::resolve(args),
        Command::Dismiss(args) => notification::dismiss(args),
        Command::Ask(args) => ask::run(args),
        Command::Answer(args) => answer::run(args),
        Command::Reply(args) => reply::run(args),
        Command::Interactions(args) => interactions::run(args),
        Command::Run(args) => run::run(args),
        Command::Agent(args) => agent::run(args),
        Command::Follow(args) => follow::follow(args),
        Command::Unfollow(args) => follow::unfollow(args),
        Command::Timer(args) => timer::run(args),
        Command::Host(args) => host::run(args),
        Command::Source(args) => source::run(args),
        Command::Subscription(args) => subscription::run(args),
        Command::Gc(json_command) => json_command.print_response(Client::collect_garbage),
        Command::Mcp => crate::mcp::run(),
        Command::Hook(_) => unreachable!("main runs a hook before any parsing"),
        Command::Test(args) => test::run(&args),
        Command::Status(args) => status::run(args),
        Command::Quota(args) => quota::run(args),
        Command::Usage(args) => usage::run(args),
        Command::Waits(args) => waits::run(args),
        Command::Inbox(args) => inbox::run(args),
        Command::Tui { args, connection_args } => crate::tui::run(args, connection_args),
        Command::Jump(args) => jump::run(args),
        Command::Snooze(args) => snooze::run(args),
        Command::Mute(args) => mute::mute(args),
        Command::Unmute(args) => mute::unmute(args),
        Command::Link(args) => link::run(args),
        Command::Why(args) => why::run(args),
        Command::Open(connection_args) => open_popover(connection_args),
        Command::Pause(args) => pause::pause(args),
        Command::Resume(args) => pause::resume(args),
        Command::Install(args) => install::install(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::InstallHarness(args) => install::install_harness(args),
        Command::InstallSkill(args) => install::install_skill(args),
        Command::Service(args) => service::run(args),
        Command::GnomeExtension(args) => gnome_extension::run(args),
        Command::Ui(args) => ui::run(args),
        Command::Config(args) => config::run(args),
        Command::Channel(args) => channel::run(args),
        Command::Route(args) => route::run(args),
        Command::Outbox(args) => outbox::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Health(args) => health::run(args),
        Command::Token => health::print_token(),
        Command::Logs(args) => logs::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::build_command()),
    }
}

fn open_popover(connection_args: ConnectionArgs) -> Result {
    Ok(Connection::open(connection_args)?.client.open_popover()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::implicit_send::RESERVED_COMMANDS;

    /// Appends the help of a command and of its visible subcommands to `text`, as Markdown.
    fn append_reference(command: &mut clap::Command, text: &mut String) {
        let name = command.get_bin_name().unwrap_or("agentnotify").to_owned();
        let help = command.render_help().to_string();
        let lines: Vec<_> = help.lines().map(str::trim_end).collect();
        text.push_str(&format!("\n## `{name}`\n\n```text\n{}\n```\n", lines.join("\n")));
        for subcommand in command.get_subcommands_mut() {
            if subcommand.get_name() != "help" && !subcommand.is_hide_set() {
                append_reference(subcommand, text);
            }
        }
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
        let mut text = "# Command reference\n\n\
                        Generated from `agentnotify help` by `UPDATE=1 scripts/test`.\n"
            .to_owned();
        let mut command = Cli::build_command();
        command.build();
        append_reference(&mut command, &mut text);
        let path = "../../../docs/reference/commands.md";
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), text, "run again with UPDATE=1");
    }
}
