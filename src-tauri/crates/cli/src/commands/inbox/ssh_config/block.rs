//! The block's text, and its place among the file's bytes. Nothing outside it changes.

use std::ops::Range;

use agentnotify_model::Invalid;
use agentnotify_model::text::{BOM, without_bom};
use agentnotify_platform::socket::MAX_PATH_BYTES;

const BEGIN: &str = "# BEGIN agent-notify inbox";
const END: &str = "# END agent-notify inbox";
/// In the block, so that taking it out restores every byte.
const UNENDED: &str = "# The file had no final newline.";

/// Only `remote_socket` may hold ssh's tokens.
pub fn lines(hosts: &[String], remote_socket: &str, socket: &str) -> Result<Vec<String>, Invalid> {
    let is_pattern = |host: &&String| {
        !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "*?!.-_:@[]".contains(c))
    };
    if let Some(host) = hosts.iter().find(|host| !is_pattern(host)) {
        return Err(Invalid::new(format!("{host:?} is not one host pattern")));
    }
    let mut tokens = remote_socket.replace("%%", "");
    tokens = tokens.split('%').skip(1).map(|rest| rest.chars().next().unwrap_or(' ')).collect();
    if !tokens.chars().all(|token| "CdhikLlnpru".contains(token)) {
        return Err(Invalid::new(
            "the remote socket has a % that ssh does not know; write %% for the sign itself",
        ));
    }
    Ok(vec![
        BEGIN.to_owned(),
        format!("Host {}", hosts.join(" ")),
        format!("    RemoteForward {} {}", word(remote_socket)?, word(socket)?.replace('%', "%%")),
        "    ExitOnForwardFailure no".to_owned(),
        "    ServerAliveInterval 30".to_owned(),
        END.to_owned(),
    ])
}

fn word(path: &str) -> Result<String, Invalid> {
    let is_unwritable = |c: char| c.is_control() || "\"\\:$".contains(c);
    if !path.starts_with('/') || path.len() > MAX_PATH_BYTES || path.contains(is_unwritable) {
        return Err(Invalid::new(format!(
            "ssh cannot forward {path:?}: it must be absolute, at most {MAX_PATH_BYTES} bytes, and without \" \\ : or $"
        )));
    }
    Ok(if path.contains([' ', '\'', '#', '=']) { format!("\"{path}\"") } else { path.to_owned() })
}

/// The block always ends its last line, or a line that is appended would join the marker.
pub fn install(file: &[u8], lines: &[String]) -> Result<Vec<u8>, Invalid> {
    let newline = newline_of(file);
    let (before, gap, was_unended, after) = match find(file)? {
        Some(old) => (&file[..old.start], "", was_unended(file, &old), &file[old.end..]),
        None if file.is_empty() || file.ends_with(b"\n") => (file, "", false, &[][..]),
        None => (file, newline, true, &[][..]),
    };
    let mut lines: Vec<_> = lines.iter().map(String::as_str).collect();
    lines.splice(1..1, was_unended.then_some(UNENDED));
    let after = if after.contains(&b'\n') { after } else { newline.as_bytes() };
    Ok([before, gap.as_bytes(), lines.join(newline).as_bytes(), after].concat())
}

/// `None` if there is no block.
pub fn uninstall(file: &[u8]) -> Result<Option<Vec<u8>>, Invalid> {
    let Some(block) = find(file)? else { return Ok(None) };
    let (before, after) = (&file[..block.start], &file[block.end..]);
    if keywords(before).any(starts_section)
        && keywords(after).next().is_some_and(|next| !starts_section(next))
    {
        return Err(Invalid::new(
            "the lines after our block would become part of the Host above it; put a Host line before them",
        ));
    }
    let rest = after.splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
    let added = if rest.is_empty() && was_unended(file, &block) { newline_of(file) } else { "" };
    Ok(Some([before.strip_suffix(added.as_bytes()).unwrap_or(before), rest].concat()))
}

/// Whether the line end before the block is ours. Version 0.1.0 left the block unended to say so.
fn was_unended(file: &[u8], block: &Range<usize>) -> bool {
    String::from_utf8_lossy(&file[block.clone()]).contains(UNENDED)
        || !file[block.end..].contains(&b'\n')
}

/// From the start of the first marker's line to the end of the second marker.
fn find(file: &[u8]) -> Result<Option<Range<usize>>, Invalid> {
    if file.contains(&0) {
        return Err(Invalid::new("it is UTF-16 or no text at all; save it as UTF-8"));
    }
    let mut start = if file.starts_with(BOM) { BOM.len() } else { 0 };
    let mut markers = Vec::new();
    for (number, line) in (1..).zip(file[start..].split_inclusive(|byte| *byte == b'\n')) {
        let marker = [BEGIN, END]
            .into_iter()
            .find(|marker| line.trim_ascii().eq_ignore_ascii_case(marker.as_bytes()));
        markers.extend(
            marker.map(|marker| (marker, number, start..start + line.trim_ascii_end().len())),
        );
        start += line.len();
    }
    match &markers[..] {
        [] => Ok(None),
        [(BEGIN, _, begin), (END, number, end)] => {
            match keywords(&file[begin.start..end.end])
                .filter(|keyword| starts_section(keyword))
                .count()
            {
                0 | 1 => Ok(Some(begin.start..end.end)),
                _ => Err(Invalid::new(format!(
                    "another Host or Match lies inside our block, which ends on line {number}; move it out"
                ))),
            }
        }
        [(marker, number, _)] => Err(Invalid::new(format!(
            "line {number} has \"{marker}\" without its other half; delete what is left of the block"
        ))),
        [_, .., (_, number, _)] => Err(Invalid::new(format!(
            "our markers are doubled or out of order, up to line {number}; delete the blocks"
        ))),
    }
}

fn keywords(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = without_bom(text).split(|byte| *byte == b'\n');
    let words =
        lines.filter_map(|line| line.trim_ascii().split(|byte| b" \t=".contains(byte)).next());
    words.filter(|word| !word.is_empty() && !word.starts_with(b"#"))
}

fn starts_section(keyword: &[u8]) -> bool {
    keyword.eq_ignore_ascii_case(b"host") || keyword.eq_ignore_ascii_case(b"match")
}

fn newline_of(file: &[u8]) -> &'static str {
    let first = file.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
    if first.ends_with(b"\r\n") || first.ends_with(b"\r") { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn block(host: &str) -> Vec<String> {
        lines(&[host.to_owned()], "/tmp/%r.sock", "/run/a.sock").unwrap()
    }

    #[test]
    fn what_could_change_another_section_is_refused() {
        let ours = block("*").join("\n");
        for (file, reason) in [
            (format!("Host a\n{BEGIN}\nHost *\nHost b\n"), "line 2"),
            (format!("{END}\n{BEGIN}\n"), "out of order"),
            (format!("{ours}\n{ours}\n"), "doubled"),
            (format!("{BEGIN}\nHost *\nMatch all\n{END}"), "inside our block"),
            ("H\0o\0s\0t\0".to_owned(), "UTF-16"),
            (format!("Host a\n{ours}\n# mine\nUser=me\n"), "put a Host line"),
        ] {
            let refusal = uninstall(file.as_bytes()).unwrap_err().to_string();
            assert!(refusal.contains(reason), "{refusal}");
        }
    }

    #[test]
    fn no_value_becomes_a_line_or_a_word_of_its_own() {
        let forward =
            |socket| lines(&["*".into()], "/r", socket).map(|lines| lines[2].clone()).ok();
        assert_eq!(forward("/a b/100%.sock").unwrap(), "    RemoteForward /r \"/a b/100%%.sock\"");
        assert_eq!(
            ["/a\nProxyCommand x", "/a\"", "/${HOME}", "/a:1", "a"].map(forward),
            [const { None }; 5]
        );
        assert!(
            lines(&["a\nb".into()], "/r", "/s").is_err()
                && lines(&["*".into()], "/%z", "/s").is_err()
        );
    }

    #[test]
    fn a_line_can_be_appended_to_a_file_that_had_no_final_newline() {
        let older = format!("Host a\n{}", block("b").join("\n"));
        assert_eq!(uninstall(older.as_bytes()).unwrap().unwrap(), b"Host a");
        for file in ["Host a", &older] {
            let installed = install(file.as_bytes(), &block("b")).unwrap();
            assert_eq!(uninstall(&installed).unwrap().unwrap(), b"Host a");
            let appended = [&installed[..], b"Host c\n"].concat();
            assert_eq!(uninstall(&appended).unwrap().unwrap(), b"Host a\nHost c\n");
        }
    }

    proptest! {
        #[test]
        fn installing_twice_and_uninstalling_restores_every_byte(
            lines in prop::collection::vec(prop::sample::select(&["Host a", " User \u{e9}", "Match all", "Include x", "# BEGIN", "", "\r"][..]), 0..6),
            newline in prop::sample::select(&["\n", "\r\n"][..]),
            start in prop::sample::select(&["", "\u{feff}"][..]),
        ) {
            let file = [start, &lines.join(newline)].concat().into_bytes();
            let once = install(&file, &block("b")).unwrap();
            prop_assert!(once.starts_with(&file));
            prop_assert_eq!(&install(&install(&file, &block("a")).unwrap(), &block("b")).unwrap(), &once);
            prop_assert_eq!(uninstall(&once).unwrap(), Some(file));
        }
    }
}
