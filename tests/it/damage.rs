use agentnotify_tests::{Home, assert_contains, logs, wait_until};

#[test]
fn damaged_databases_are_set_aside_and_reported_and_the_broker_runs_on() {
    let home = Home::default();
    let known = logs::generate(home.path(), 100_000);
    home.send("blocked", "queued");
    for name in ["broker.db", "usage.db"] {
        home.write(home.data(name), format!("What a failing disk left of {name}"));
    }

    let (_daemon, api) = (home.daemon(), home.api());
    assert_eq!(logs::totals_in(&home.cli(&["usage", "--json", "--timezone", "UTC"]).json()), known);
    wait_until("both reports", || api.titles("type=error").len() == 2);
    assert_eq!(api.titles("type=blocked"), ["queued"]);
    let reports = api.get("/v1/notifications?type=error").to_string();
    for name in ["broker", "usage"] {
        let aside = format!("{name}.damaged-1.db");
        assert_contains(&reports, &aside);
        assert_eq!(home.read(home.data(&aside)), format!("What a failing disk left of {name}.db"));
    }
    assert_contains(&home.check("database"), "warning: a damaged one was set aside as");
}
