//! `agentnotifyd`: the broker without a window.

use std::pin::pin;
use std::process::ExitCode;

use agentnotify_platform::{DataDir, FileError, Lock};
use agentnotifyd::{AlertOutput, BrokerHost, BrokerHostError, BrokerOptions, logging, signals};
use clap::Parser;

/// AgentNotify's broker without a window, for servers and CI.
///
/// It shows toasts where there is a desktop, and prints notifications otherwise.
#[derive(Parser)]
#[command(name = "agentnotifyd", version)]
struct Arguments {
    #[command(flatten)]
    options: BrokerOptions,
    /// Print notifications even where there is a desktop
    #[arg(long)]
    no_desktop: bool,
    /// If AgentNotify runs already, wait for it to quit instead of failing
    #[arg(long)]
    service: bool,
}

fn main() -> ExitCode {
    let arguments = BrokerOptions::parse_or_exit();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime
        .map_err(BrokerHostError::from)
        .and_then(|runtime| runtime.block_on(run(arguments)))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("agentnotifyd: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Arguments { options, no_desktop, service }: Arguments) -> Result<(), BrokerHostError> {
    let mut termination = pin!(signals::termination()?);
    let dir = DataDir::locate(options.config_dir.as_deref())?;
    dir.create()?;
    let mut lock = match Lock::try_acquire(&dir.broker_lock_path())? {
        Some(lock) => lock,
        None if service => tokio::select! {
            () = &mut termination => return Ok(()),
            Ok(lock) = lock_after_tray_app_exits(dir.clone()) => lock?,
        },
        None => return Err(BrokerHostError::AlreadyRunning(dir)),
    };
    logging::init(&dir);

    let outlet = if no_desktop { AlertOutput::Console } else { AlertOutput::DesktopOrConsole };
    loop {
        let host = BrokerHost::start(&dir, lock, &options, outlet.clone()).await?;
        let makes_way = tokio::select! {
            () = &mut termination => false,
            () = host.handover_requested() => true,
        };
        host.stop().await;
        drop(host);
        if !makes_way {
            return Ok(());
        }
        tracing::info!("the tray app has taken over; waiting for it to quit");
        lock = tokio::select! {
            () = &mut termination => return Ok(()),
            Ok(lock) = lock_after_tray_app_exits(dir.clone()) => lock?,
        };
    }
}

/// On a plain thread, since a runtime would wait for a blocking task before it let us exit.
fn lock_after_tray_app_exits(
    dir: DataDir,
) -> tokio::sync::oneshot::Receiver<Result<Lock, FileError>> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        let shell_quit = Lock::acquire(&dir.desktop_lock_path()).map(drop);
        sender.send(shell_quit.and_then(|()| Lock::acquire(&dir.broker_lock_path())))
    });
    receiver
}
