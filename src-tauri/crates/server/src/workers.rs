//! Starting the broker's workers, each under a supervisor.

use std::sync::Arc;

use agentnotify_workers::alerts::{Alerts, Outlet};
use agentnotify_workers::supervisor::{supervise, supervise_until};
use agentnotify_workers::wake_ups::Network;
use agentnotify_workers::{
    agents, deadlines, offline_queue, search_index, session_states, settings, wake_ups,
    withheld_prompts,
};
use tokio_util::sync::CancellationToken;

use crate::listen::Server;
use crate::routes::App;

/// Starts the alerts, catches up with what was missed, and then starts the other workers.
pub async fn start(app: &App, server: &Server, outlet: Outlet, network: Arc<Network>) {
    // The first is made here, so that it misses nothing of what follows.
    let mut first = Some(Alerts::new(&app.broker, outlet.clone(), &app.desk));
    let (stopping, caught_up) = (server.stopping.clone(), CancellationToken::new());
    let catching_up = caught_up.clone().drop_guard();
    run_to_its_end(app, server, "showing alerts", move |app| {
        let alerts =
            first.take().unwrap_or_else(|| Alerts::new(&app.broker, outlet.clone(), &app.desk));
        alerts.run(caught_up.clone(), stopping.clone())
    });
    app.broker.announce_salvage().await;
    session_states::catch_up(&app.broker).await;
    drop(catching_up);

    let stopping = server.stopping.clone();
    run_to_its_end(app, server, "serving the channels", move |app| {
        app.channels.clone().run(app.desk.clone(), stopping.clone())
    });
    let hang_ups = Arc::clone(&server.hang_ups);
    run(app, server, "replaying the offline queue", move |app| {
        offline_queue::replay_after_hang_ups(app.broker.clone(), Arc::clone(&hang_ups))
    });
    run(app, server, "catching up with agents", |app| session_states::run(app.broker.clone()));
    run(app, server, "looking where agents report", |app| app.bypass.clone().run());
    run(app, server, "watching the settings", |app| settings::run(app.broker.clone()));
    run(app, server, "keeping deadlines", |app| deadlines::run(app.broker.clone()));
    run(app, server, "following sources", |app| app.following.clone().run());
    run(app, server, "waking agents", move |app| {
        wake_ups::run(app.broker.clone(), app.links.clone(), Arc::clone(&network))
    });
    run(app, server, "watching agents", |app| agents::run(app.broker.clone(), app.links.clone()));
    run(app, server, "releasing withheld prompts", |app| {
        withheld_prompts::run(app.broker.clone(), app.desk.clone())
    });
    run(app, server, "sensing presence", |app| app.desk.clone().follow_settings());
    run(app, server, "tracking quota", |app| app.quota.clone().run());
    run(app, server, "indexing usage", |app| app.usage.clone().run());
    run(app, server, "indexing the history", |app| search_index::run(app.broker.clone()));
}

/// Supervises a worker that is dropped when the broker stops.
pub fn run<F: Future<Output = ()> + Send + 'static>(
    app: &App,
    server: &Server,
    job: &'static str,
    mut start: impl FnMut(&App) -> F + Send + 'static,
) {
    let app = Arc::clone(app);
    server.run(async move {
        supervise(app.broker.clone(), job, move || start(&app)).await;
    });
}

/// Supervises a worker that has something to finish when the broker stops, and then returns.
fn run_to_its_end<F: Future<Output = ()> + Send + 'static>(
    app: &App,
    server: &Server,
    job: &'static str,
    mut start: impl FnMut(&App) -> F + Send + 'static,
) {
    let (app, stopping) = (Arc::clone(app), server.stopping.clone());
    server.tasks.spawn(supervise_until(app.broker.clone(), job, stopping, move || start(&app)));
}
