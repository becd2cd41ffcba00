//! The log, in the data folder and on standard error. It holds no tokens and no message text.

use agentnotify_platform::DataDir;
use agentnotify_platform::log_file::LogWriter;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::MakeWriterExt;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub fn init(dir: &DataDir) {
    let folder = dir.logs_dir();
    let file = move || LogWriter { folder: folder.clone() };
    let lines = tracing_subscriber::fmt::layer().with_target(false).log_internal_errors(false);
    // Libraries' events can quote what passes through them.
    let ours = Targets::new().with_target("agentnotify", Level::INFO);
    let _ = tracing_subscriber::registry()
        .with(lines.with_writer(file.and(std::io::stderr)))
        .with(ours)
        .try_init();

    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // So can a panic's message.
        tracing::error!(
            "a bug made AgentNotify panic at {}",
            panic.location().map(ToString::to_string).unwrap_or_default()
        );
        report(panic);
    }));
}
