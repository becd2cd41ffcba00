//! Changes that keep JSON whole. Most changes of bytes break it, and so test only serde_json.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// For `fuzz_mutator!`, on one JSON value or on one a line.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let changed = (rng.u8(..4) > 0).then(|| changed(&data[..size], &mut rng)).flatten();
    match changed.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

fn changed(input: &[u8], rng: &mut Rng) -> Option<String> {
    let values = serde_json::Deserializer::from_slice(input).into_iter::<Value>();
    let mut values: Vec<_> = values.collect::<Result<_, _>>().ok()?;
    let donor = descend(rng.choice(&mut values)?, rng).clone();
    let node = descend(rng.choice(&mut values)?, rng);
    match (rng.u8(..6), &mut *node) {
        (0, _) => *node = donor,
        (1..=4, Value::String(text)) => *text = changed_text(text, rng),
        (1, Value::Array(items)) => items.push(donor),
        (2, Value::Array(items)) => items.extend(items.clone()),
        (3, Value::Array(items)) => drop(items.pop()),
        (kind @ 1..=3, Value::Object(members)) => {
            let name = rng.choice(members.keys())?.clone();
            let value = if kind == 1 { donor } else { members.shift_remove(&name)? };
            members.extend((kind < 3).then(|| (changed_text(&name, rng), value)));
        }
        _ => *node = edge(rng),
    }
    Some(values.iter().map(|value| format!("{value}\n")).collect())
}

fn descend<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|it| it.len()));
    let index = rng.choice(0..count.unwrap_or(0)).filter(|_| rng.u8(..6) > 0);
    match (index, value) {
        (Some(index), Value::Array(items)) => descend(&mut items[index], rng),
        (Some(index), Value::Object(members)) => {
            descend(members.values_mut().nth(index).unwrap(), rng)
        }
        (_, value) => value,
    }
}

fn changed_text(text: &str, rng: &mut Rng) -> String {
    if rng.u8(..8) == 0 {
        let odd = rng.choice([" ", "\r\n", "\0", "\u{1b}", "é", "İ", "👩‍💻", "\u{202e}", "/", "~"]);
        let (before, after) = text.split_at(text.floor_char_boundary(rng.usize(..=text.len())));
        let count = rng.choice([1, 1, 1, 101, 201, 2001]).unwrap();
        return [before, &odd.unwrap().repeat(count), after].concat();
    }
    let room = text.len() + 32;
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(room, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}

fn edge(rng: &mut Rng) -> Value {
    let mut edges = json!([
        null,
        true,
        false,
        0,
        1,
        -1,
        0.5,
        1e300,
        u32::MAX,
        i64::MIN,
        i64::MAX,
        u64::MAX,
        rng.u16(..),
        "",
        " ",
        [],
        {}
    ]);
    rng.choice(edges.as_array_mut().unwrap()).unwrap().take()
}
