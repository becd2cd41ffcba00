//! Tests the providers' modules against mock servers on loopback. [`rig`] runs a module, and
//! `github` and [`x`] are the mock servers.

#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

#[path = "../../../../../tests/src/github.rs"]
mod github;
mod github_audience;
mod github_events;
mod github_failures;
mod github_openapi;
mod github_runs;
mod rig;
mod templates;
mod x;
mod x_search;
mod x_stream;
