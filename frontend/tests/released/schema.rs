//! Tests of the schema itself, on the JSON of the stored objects.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::panic::catch_unwind;

use lc3_frontend::build::{self, Input, Object, Options};
use lc3_frontend::diagnostic::Diagnostics;
use lc3_frontend::source::SourceMap;
use serde_json::{Value, json};

use crate::{get_fixture_directory, read_fixture};

fn list_objects() -> BTreeSet<String> {
    let entries = fs::read_dir(get_fixture_directory()).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".o")).collect()
}

fn read_json(name: &str) -> Value {
    let text = String::from_utf8(read_fixture(name)).unwrap();
    serde_json::from_str(text.lines().nth(2).unwrap()).unwrap()
}

/// Returns every node under `node` with its JSON pointer. `pointer` is that of `node`.
fn list_nodes(pointer: String, node: &Value) -> Vec<(String, &Value)> {
    let children: Vec<(String, &Value)> = match node {
        Value::Array(items) => (0..).map(|index: u32| index.to_string()).zip(items).collect(),
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        _ => Vec::new(),
    };
    let descendants =
        children.into_iter().flat_map(|(key, child)| list_nodes(format!("{pointer}/{key}"), child));
    [(pointer.clone(), node)].into_iter().chain(descendants).collect()
}

/// Parses `document` as an object, with the node at `pointer` replaced by `replacement`.
fn parse_modified(document: &Value, pointer: &str, replacement: Value) -> Result<Object, String> {
    let mut document = document.clone();
    *document.pointer_mut(pointer).unwrap() = replacement;
    Object::from_json(document.to_string().as_bytes()).map_err(|error| error.to_string())
}

/// Returns all variants of the enum at `pointer`, or an empty set if the node is not an enum. Serde
/// lists them in its error for an unknown variant.
fn list_variants(document: &Value, pointer: &str) -> BTreeSet<String> {
    let error = parse_modified(document, pointer, json!("?")).err().unwrap_or_default();
    let (_, expected) = error.split_once("unknown variant `?`").unwrap_or_default();
    expected.split('`').skip(1).step_by(2).map(String::from).collect()
}

#[test]
fn stored_objects_contain_every_variant() {
    let mut variants_by_path = BTreeMap::new();
    let mut missing_by_enum = BTreeMap::new();
    for document in list_objects().iter().map(|name| read_json(name)) {
        for (pointer, node) in list_nodes(String::new(), &document) {
            let tag = match node {
                Value::String(tag) => tag,
                Value::Object(fields) if fields.len() == 1 => fields.keys().next().unwrap(),
                _ => continue,
            };
            let variants = variants_by_path
                .entry(pointer.replace(char::is_numeric, ""))
                .or_insert_with(|| list_variants(&document, &pointer));
            if !variants.is_empty() {
                let missing = missing_by_enum.entry(variants.clone());
                missing.or_insert_with(|| variants.clone()).remove(tag);
            }
        }
    }
    let enum_count = include_str!("../../src/object/schema.rs").matches("\n    enum ").count();
    assert_eq!(missing_by_enum.len(), enum_count);
    assert_eq!(missing_by_enum.values().flatten().collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn stored_objects_round_trip_byte_for_byte() {
    for name in list_objects() {
        let bytes = read_fixture(&name);
        assert!(Object::from_bytes(&bytes).unwrap().to_bytes() == bytes, "{name}");
    }
}

/// Returns well-typed replacements for `node` that are likely to break an invariant of the IR.
fn list_mutations(node: &Value) -> Vec<Value> {
    match node {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => {
            let number = number.as_u64().unwrap();
            let replacements = [0, number + 1, u16::MAX.into(), u32::MAX.into()];
            replacements.into_iter().filter(|&other| other != number).map(Value::from).collect()
        }
        Value::Array(items) if let [first, rest @ ..] = &items[..] => {
            vec![json!([]), json!(rest), items.iter().chain([first]).cloned().collect()]
        }
        _ => vec![Value::Null],
    }
}

/// The checksum would reject every mutation, so this test parses the JSON directly to reach the
/// verifier.
#[test]
fn mutated_objects_are_rejected_or_link_without_panic() {
    let mut visited_paths = BTreeSet::new();
    let (mut linked_count, mut rejected_count, mut panics) = (0, 0, Vec::new());
    for name in ["callee.register.o", "inner.display-deep.o", "data.o"] {
        let document = read_json(name);
        for (pointer, node) in list_nodes(String::new(), &document) {
            if !visited_paths.insert(pointer.replace(char::is_numeric, "")) {
                continue;
            }
            for replacement in list_mutations(node) {
                let description = format!("{name}: {pointer} = {:.40}", replacement.to_string());
                let link_mutant = || {
                    let object = parse_modified(&document, &pointer, replacement).ok()?;
                    let inputs = vec![Input::Object(name.into(), object)];
                    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
                    build::build_listing(
                        inputs,
                        &Options::default(),
                        &mut sources,
                        &mut diagnostics,
                    )
                };
                match catch_unwind(link_mutant) {
                    Ok(Some(_)) => linked_count += 1,
                    Ok(None) => rejected_count += 1,
                    Err(_) => panics.push(description),
                }
            }
        }
    }
    assert_eq!(panics, [""; 0]);
    assert!(linked_count > 100 && rejected_count > 100, "{linked_count}, {rejected_count}");
}
