//! `install`, `uninstall`, and the two commands that install one part.

mod report;

use std::path::PathBuf;

use agentnotify_hooks::install::{
    AGENTS, CodingAgent, InstallError, Machine, Options, Place, Plan, Selection,
};
use agentnotify_model::text::counted;
use agentnotify_platform::FileContext;

use self::report::Report;
use crate::failure::{Failure, Result};
use crate::{operator, output};

const INSTALL_HELP: &str = "\
It adds hooks, a skill, the MCP server and allow rules, and keeps a backup of each file it changes.

Examples:
  agentnotify install --all
  agentnotify install claude codex --dry-run";

const UNINSTALL_HELP: &str = "\
Examples:
  agentnotify uninstall --all
  agentnotify uninstall codex --dry-run";

const HARNESS_HELP: &str = "\
Examples:
  agentnotify install-harness claude
  agentnotify install-harness gemini --scope project";

const SKILL_HELP: &str = "\
Examples:
  agentnotify install-skill codex
  agentnotify install-skill claude --path ~/dotfiles/skills --force";

#[derive(clap::Args)]
#[command(after_help = INSTALL_HELP, arg_required_else_help = true, args_conflicts_with_subcommands = true)]
#[command(subcommand_negates_reqs = true, disable_help_subcommand = true)]
pub struct InstallArgs {
    #[command(subcommand)]
    part: Option<OnePart>,
    #[command(flatten)]
    which: Which,
}

#[derive(clap::Subcommand)]
enum OnePart {
    /// The same as install-harness
    Harness(HarnessArgs),
    /// The same as install-skill
    Skill(SkillArgs),
}

#[derive(clap::Args)]
#[command(after_help = UNINSTALL_HELP, arg_required_else_help = true)]
pub struct UninstallArgs {
    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
#[command(after_help = HARNESS_HELP)]
pub struct HarnessArgs {
    #[command(flatten)]
    target: Target,
    /// Accepted for older scripts; answering is always on
    #[arg(long)]
    ask: bool,
}

#[derive(clap::Args)]
#[command(after_help = SKILL_HELP)]
pub struct SkillArgs {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Which {
    /// claude, codex, gemini, cursor, copilot or opencode
    #[arg(value_name = "AGENT", value_parser = agent, required_unless_present = "all")]
    agents: Vec<&'static CodingAgent>,
    /// Every coding agent on this machine
    #[arg(long, conflicts_with = "agents")]
    all: bool,
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Args)]
struct Target {
    /// claude, codex, gemini, cursor, copilot or opencode
    #[arg(value_parser = agent)]
    agent: &'static CodingAgent,
    /// For you, or for the project in the current folder
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    scope: Scope,
    /// Use this as the agent's folder of settings, or of skills
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Replace a skill or plugin that was edited
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    mode: Mode,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Scope {
    #[default]
    User,
    Project,
}

#[derive(Clone, Copy, clap::Args)]
struct Mode {
    /// Show the changes line by line, and make none
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn install(args: InstallArgs) -> Result {
    let Which { mut agents, all, mode } = match args.part {
        Some(OnePart::Harness(args)) => return harness(args),
        Some(OnePart::Skill(args)) => return skill(args),
        None => args.which,
    };
    operator::refuse_agents()?;
    let machine = Machine::current()?;
    if all {
        agents.extend(AGENTS.iter().filter(|agent| agent.is_present(&machine)));
    }
    if agents.is_empty() {
        return Err(Failure::error("no coding agent was found on this machine")
            .hint("To connect one all the same, name it: agentnotify install claude"));
    }
    carry_out(&machine, &agents, mode, &|agent| agent.plan_install(&machine, &Options::default()))?;
    if !machine.has_program_on_path() {
        output::warning(
            "agentnotify is not on PATH. The hooks work, but the skill needs it there.",
        );
    }
    Ok(())
}

pub fn uninstall(args: UninstallArgs) -> Result {
    operator::refuse_agents()?;
    let (machine, Which { agents, all, mode }) = (Machine::current()?, args.which);
    // Not only those present: an agent that is gone may have left our files behind.
    let agents = if all { AGENTS } else { &agents };
    carry_out(&machine, agents, mode, &|agent| agent.plan_uninstall(&machine))
}

pub fn harness(args: HarnessArgs) -> Result {
    operator::refuse_agents()?;
    install_part(args.target, Selection::Hooks)
}

/// A skill grants nothing, so an agent may install it.
pub fn skill(args: SkillArgs) -> Result {
    install_part(args.target, Selection::Skill)
}

fn install_part(target: Target, select: fn(Place) -> Selection) -> Result {
    let absolute = |path: PathBuf| std::path::absolute(&path).when("find", &path);
    let place = match (target.path, target.scope) {
        (Some(folder), _) => Place::Folder(absolute(folder)?),
        (None, Scope::Project) => Place::Project(absolute(".".into())?),
        (None, Scope::User) => Place::User,
    };
    let machine = Machine::current()?;
    let options = Options { selection: select(place), force: target.force };
    carry_out(&machine, &[target.agent], target.mode, &|it| it.plan_install(&machine, &options))
}

/// One agent's broken file does not stop the others.
fn carry_out(
    machine: &Machine,
    agents: &[&'static CodingAgent],
    mode: Mode,
    plan: &dyn Fn(&CodingAgent) -> std::result::Result<Plan, InstallError>,
) -> Result {
    let report = |agent: &&'static CodingAgent| {
        let outcome = plan(agent).and_then(|plan| {
            let backup = if mode.dry_run { None } else { plan.apply(machine)? };
            Ok((plan, backup))
        });
        Report::new(agent, outcome)
    };
    let reports: Vec<_> = agents.iter().map(report).collect();
    if mode.json {
        output::json(&serde_json::json!({"dryRun": mode.dry_run, "agents": reports}))?;
    } else {
        reports.iter().try_for_each(|report| report.print(mode.dry_run))?;
    }
    let errors: Vec<_> = reports.iter().filter_map(Report::failure).collect();
    if errors.is_empty() {
        return Ok(());
    }
    let count = counted(errors.len() as u64, "agent");
    Err(Failure::new(errors.join("\n"))
        .hint(format!("{count} failed. Mend that, and run this again.")))
}

fn agent(name: &str) -> std::result::Result<&'static CodingAgent, String> {
    CodingAgent::named(name).ok_or_else(|| {
        let ids: Vec<_> = AGENTS.iter().map(|agent| agent.id).collect();
        format!("it must be one of {}", ids.join(", "))
    })
}
