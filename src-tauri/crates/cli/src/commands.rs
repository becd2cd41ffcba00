//! The CLI's commands: a module for each, with its flags, its examples and its code.

pub mod agent;
pub mod answer;
pub mod ask;
pub mod channel;
pub mod completions;
pub mod config;
pub mod doctor;
pub mod follow;
pub mod health;
pub mod host;
pub mod inbox;
pub mod install;
pub mod interactions;
pub mod jump;
pub mod link;
pub mod list;
pub mod logs;
pub mod notification;
pub mod outbox;
pub mod pause;
pub mod quota;
pub mod route;
pub mod run;
pub mod send;
pub mod service;
pub mod source;
pub mod status;
pub mod subscription;
pub mod test;
pub mod timer;
pub mod ui;
pub mod usage;
pub mod why;

use agentnotify_client::Client;

use crate::args::Command;
use crate::connection::{Connection, ConnectionArgs};
use crate::error::Result;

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
        Command::Inbox(args) => inbox::run(args),
        Command::Jump(args) => jump::run(args),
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
        Command::Ui(args) => ui::run(args),
        Command::Config(args) => config::run(args),
        Command::Channel(args) => channel::run(args),
        Command::Route(args) => route::run(args),
        Command::Outbox(args) => outbox::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Health(args) => health::run(args),
        Command::Token => health::print_token(),
        Command::Logs(args) => logs::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}

fn open_popover(connection_args: ConnectionArgs) -> Result {
    Ok(Connection::open(connection_args)?.client.open_popover()?)
}
