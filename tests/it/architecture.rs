use std::process::Command;

use agentnotify_tests::RunCommand;

/// Each layer may use only those before it.
const LAYERS: &[&[&str]] = &[
    &["agentnotify-mask"],
    &["agentnotify-model"],
    &["agentnotify-platform"],
    &["agentnotify-sqlite"],
    &[
        "agentnotify-client",
        "agentnotify-hooks",
        "agentnotify-terminal",
        "agentnotify-store",
        "agentnotify-usage",
        "agentnotify-native",
        "agentnotify-net",
    ],
    &["agentnotify-broker", "agentnotify-channels", "agentnotify-sources"],
    &["agentnotify-workers"],
    &["agentnotifyd", "agentnotify"],
    &["agentnotify-desktop"],
];

fn dependencies(package: &str) -> Vec<String> {
    let arguments = ["tree", "--locked", "--edges=normal", "--prefix=none", "--package", package];
    let tree = Command::new(env!("CARGO")).args(arguments).run();
    tree.text().lines().skip(1).map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn dependencies_point_one_way() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        for package in *layer {
            for used in dependencies(package).iter().filter(|name| name.starts_with("agentnotify"))
            {
                assert!(LAYERS[..depth].concat().contains(&&**used), "{package} uses {used}");
            }
        }
    }
}

#[test]
fn the_cli_and_the_daemon_stay_light() {
    for (package, banned) in [
        ("agentnotify", &["tokio", "rusqlite", "gtk", "rustls", "zbus"][..]),
        ("agentnotifyd", &["tauri", "gtk", "x11", "libdbus-sys", "alsa-sys"]),
    ] {
        let used = dependencies(package);
        assert_eq!(used.iter().find(|name| banned.contains(&name.as_str())), None, "in {package}");
    }
}
