//! Gives the UI what the CLI's `install`, `doctor` and `logs` commands do.
//!
//! To connect a coding agent is to add AgentNotify's hooks to that agent's settings files.

use agentnotify_broker::BrokerError;
use agentnotify_client::diagnostics;
use agentnotify_hooks::agents;
use agentnotify_hooks::install::{
    InstallError, InstallOptions, InstallPlan, Installer, Machine, SetupProblem,
};
use agentnotify_model::api::{AgentConnection, AgentConnectionPlan, Check, ErrorCode, FileChange};
use agentnotify_platform::{log_file, programs};
use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{App, run_blocking};
use crate::access::RequireOperator;
use crate::error::{ApiError, Result};
use crate::extract::{PathId, QueryParams};

impl From<InstallError> for ApiError {
    fn from(error: InstallError) -> Self {
        Self::new(ErrorCode::Conflict, error)
    }
}

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_connections))
        .routes(routes!(connect, disconnect))
        .routes(routes!(doctor))
        .routes(routes!(read_log))
}

/// List the supported coding agents, and whether each is installed and connected. Needs the
/// operator.
#[utoipa::path(
    get,
    path = "/v1/connections",
    operation_id = "connections",
    responses((status = OK, description = "The coding agents", body = Vec<AgentConnection>))
)]
async fn list_connections(_: RequireOperator) -> Result<Json<Vec<AgentConnection>>> {
    let describe = |agent: &Installer, machine: &Machine| {
        let present = agent.is_present(machine);
        let problems =
            if present { agent.inspect(machine) } else { vec![SetupProblem::NotConnected] };
        let (unconnected, others): (Vec<_>, Vec<_>) =
            problems.iter().partition(|problem| matches!(problem, SetupProblem::NotConnected));
        AgentConnection {
            id: agent.id().to_owned(),
            name: agent.name().to_owned(),
            present,
            connected: unconnected.is_empty()
                && !others.iter().any(|problem| matches!(problem, SetupProblem::Unreadable(_))),
            repairable: others.iter().any(|problem| {
                matches!(
                    problem,
                    SetupProblem::MissingProgram(_)
                        | SetupProblem::MissingEvents(_)
                        | SetupProblem::NoStatusLine
                )
            }),
            problems: others.iter().map(|problem| problem.to_check(agent)).collect(),
        }
    };
    run_blocking(move || {
        current_machine().map(|machine| {
            Json(agents::installers().map(|agent| describe(agent, &machine)).collect())
        })
    })
    .await?
}

/// Connect a coding agent, by adding hooks to its settings. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/connections/{id}",
    params(
        ("id" = String, Path),
        ("dryRun" = Option<bool>, Query, description = "Only say what would change")
    ),
    responses((status = OK, description = "The changes to its files", body = AgentConnectionPlan))
)]
async fn connect(
    _: RequireOperator,
    id: PathId,
    params: QueryParams,
) -> Result<Json<AgentConnectionPlan>> {
    apply_plan(id, &params, |agent, machine| {
        agent.plan_install(machine, &InstallOptions::default())
    })
    .await
}

/// Disconnect a coding agent, by removing AgentNotify from its settings. Needs the operator.
#[utoipa::path(
    delete,
    path = "/v1/connections/{id}",
    params(
        ("id" = String, Path),
        ("dryRun" = Option<bool>, Query, description = "Only say what would change")
    ),
    responses((status = OK, description = "The changes to its files", body = AgentConnectionPlan))
)]
async fn disconnect(
    _: RequireOperator,
    id: PathId,
    params: QueryParams,
) -> Result<Json<AgentConnectionPlan>> {
    apply_plan(id, &params, Installer::plan_uninstall).await
}

/// Plans the changes to one coding agent's files, applies them unless `dryRun` is set, and returns
/// them.
async fn apply_plan(
    PathId(id): PathId,
    params: &QueryParams,
    plan: fn(&Installer, &Machine) -> std::result::Result<InstallPlan, InstallError>,
) -> Result<Json<AgentConnectionPlan>> {
    let agent = agents::installer_named(&id).ok_or(BrokerError::NotFound("coding agent"))?;
    let is_dry_run = params.is_true("dryRun");
    run_blocking(move || {
        let machine = current_machine()?;
        let plan = plan(agent, &machine)?;
        if !is_dry_run {
            plan.apply(&machine)?;
        }
        let changes = plan.changes.iter().map(|change| FileChange {
            path: change.path.display().to_string(),
            description: change.description(),
            diff: change.diff(),
        });
        Ok(Json(AgentConnectionPlan { changes: changes.collect(), notes: plan.notes }))
    })
    .await?
}

/// Describes this machine to the installer. Hooks run the CLI and not this program, so this fails
/// if the CLI cannot be found.
fn current_machine() -> Result<Machine> {
    let cli = programs::find(programs::CLI);
    let missing = || {
        ApiError::new(
            ErrorCode::Conflict,
            "the program agentnotify is neither beside this one nor on the PATH",
        )
    };
    Ok(Machine::with_program(&cli.ok_or_else(missing)?)?)
}

/// Run all of `agentnotify doctor`'s checks. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/doctor",
    responses((status = OK, description = "The checks", body = Vec<Check>))
)]
async fn doctor(State(app): State<App>, _: RequireOperator) -> Result<Json<Vec<Check>>> {
    let broker_checks = app.health_checks().await;
    run_blocking(move || {
        let agents = match current_machine() {
            Ok(machine) => agents::installers()
                .filter(|agent| agent.is_present(&machine))
                .flat_map(|agent| agent.checks(&machine))
                .collect(),
            Err(error) => vec![Check::warning(
                "agents",
                error.0.error,
                "Run agentnotify doctor in a terminal.",
            )],
        };
        Json([broker_checks, diagnostics::check_files(app.broker.dir()), agents].concat())
    })
    .await
}

/// Read the end of the log. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/logs",
    operation_id = "logs",
    params(("limit" = Option<u32>, Query, description = "Lines: 1 to 500; 100 when absent")),
    responses((status = OK, description = "The lines, oldest first", body = Vec<String>))
)]
async fn read_log(
    State(app): State<App>,
    _: RequireOperator,
    params: QueryParams,
) -> Result<Json<Vec<String>>> {
    let read_tail = move || log_file::tail(&app.broker.dir().logs_dir(), params.limit());
    let lines = run_blocking(read_tail).await?.map_err(BrokerError::from)?;
    Ok(Json(lines))
}
