//! Fuzzes decoding, shortening and escaping text, parsing addresses, and editing AgentNotify's
//! block in `~/.ssh/config`.

#![no_main]

// Neither of these is public in its crate.
#[path = "../../../../src-tauri/crates/cli/src/commands/inbox/ssh_config/block.rs"]
mod block;
#[path = "../../../../src-tauri/crates/channels/src/text/dialect.rs"]
mod dialect;

use agentnotify_model::text::{decode, escape_markup, mark_invisible, one_line, shorten};
use agentnotify_net::{AddressPolicy, Host, parse_host, parse_url};
use dialect::{Dialect, LengthUnit, PLAIN};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    check_ssh_config(bytes);
    let Ok(text) = decode(bytes) else { return };
    // The same text in UTF-16, after a byte order mark, must decode to the same.
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    assert_eq!(decode(&Vec::from_iter(utf16)).as_ref(), Ok(&text));
    check_escaping(&text);
    // The input's last byte picks a limit from 1 to 256.
    check_shortening(&text, 1 + usize::from(bytes.last().copied().unwrap_or_default()));
    check_address(&text);
});

fn check_escaping(text: &str) {
    let shown = mark_invisible(text);
    let line = one_line(text);
    assert!(shown.chars().all(|c| !c.is_control() || matches!(c, '\n' | '\t')));
    assert!(!line.contains(|c: char| c.is_control() || (c.is_whitespace() && c != ' ')));
    assert_eq!((mark_invisible(&shown), one_line(&line)), (shown, line));
    let markup = escape_markup(text);
    assert!(!markup.contains(['<', '>']));
    assert_eq!(markup.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), text);
}

fn check_shortening(text: &str, limit: usize) {
    let short = shorten(text, limit);
    assert!(short.chars().count() <= limit);
    assert!(short == text || text.starts_with(short.strip_suffix('…').unwrap()));
    for unit in [LengthUnit::Utf16, LengthUnit::Bytes, LengthUnit::JsonBytes] {
        let dialect =
            Dialect { unit, escaped_chars: r"\*", replacements: &[('<', "&lt;")], ..PLAIN };
        let fitted = dialect.fit(text, limit);
        assert!(unit.measure(&fitted) <= limit);
        assert!(!fitted.replace(r"\\", "").replace(r"\*", "").contains(['\\', '*', '<']));
    }
}

/// Checks that no private address is accepted as a public one. This only parses: nothing is looked
/// up or connected to.
fn check_address(text: &str) {
    let url = parse_url("url", text, AddressPolicy::PublicOnly).ok();
    if let Some(url) = &url {
        assert_eq!(url.scheme(), "https");
        assert_eq!(parse_url("url", url.as_str(), AddressPolicy::AllowPrivate).as_ref(), Ok(url));
    }
    let hosts = url.and_then(|url| Some(url.host()?.to_owned())).into_iter();
    for host in hosts.chain(parse_host("host", text, AddressPolicy::PublicOnly).ok()) {
        let ip = match host {
            Host::Ipv4(ip) => Some(ip),
            Host::Ipv6(ip) => ip.to_ipv4(),
            Host::Domain(name) => name.parse().ok(),
        };
        assert!(!ip.is_some_and(|ip| ip.is_loopback() || ip.is_private() || ip.is_link_local()));
    }
}

/// Checks that installing the block twice changes nothing, and that removing it restores the file.
fn check_ssh_config(file: &[u8]) {
    let remote_socket = "/tmp/%r.sock";
    let socket = "/run/a b.sock";
    let hosts = &["*".into()];
    let forward =
        block::BlockSpec { hosts, remote_socket, socket, program: "/a", included_file: "b" };
    let lines = block::render(&forward).unwrap();
    assert!(block::forward_line(remote_socket, socket).is_ok());
    if let Some(block::InstalledBlock { hosts, program }) = block::parse(file) {
        assert!(hosts.iter().chain(&program).all(|text| !text.contains('\n')));
    }
    let Ok(installed) = block::install(file, &lines) else { return };
    assert_eq!(block::install(&installed, &lines).unwrap(), installed);
    if block::uninstall(file) == Ok(None) {
        assert_eq!(block::uninstall(&installed).unwrap().unwrap(), file);
    }
}
