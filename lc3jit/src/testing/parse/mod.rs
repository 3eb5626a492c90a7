//! Parses a test file.
//!
//! A test is built from layers of keys: the top level of the file, its `[[test]]` table, and one of
//! its `cases`. A later layer overrides an earlier one. The layers are parsed again for each
//! repetition, which draws new random values.

mod node;
mod value;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::node::{Entry, Node, ParseResult, resolve_register};
use self::value::ValueParser;
use super::expectation::{Expectation, ExpectedCall, Resource};
use super::reference::Comparison;
use super::{Test, TestSuite};
use crate::source::{FileId, SourceMap, Span, read_file};
use crate::{Conditions, Convention, Diagnostic, Edition, Reg};

/// The maximum number of tests in a file, after cases and repetitions are expanded.
const MAX_TEST_COUNT: usize = 10_000;

/// The keys that are valid only at the top level.
const FILE_KEYS: &[&str] = &[
    "test",
    "convention",
    "edition",
    "seed",
    "optimize",
    "include",
    "support",
    "files",
    "reference",
];
/// The keys that name a test or expand it to several.
const STRUCTURE_KEYS: &[&str] = &["name", "cases", "repeat"];
/// The keys that are valid in every layer.
const TEST_KEYS: &[&str] = &[
    "points",
    "visibility",
    "call",
    "arguments",
    "returns",
    "start",
    "registers",
    "memory",
    "input",
    "limit",
    "protect",
    "preserve",
    "compare",
    "expect",
];
/// The keys of an `expect` table.
const EXPECT_KEYS: &[&str] = &[
    "registers",
    "condition",
    "memory",
    "arguments",
    "output",
    "output_contains",
    "calls",
    "recursive",
    "max_instructions",
    "max_call_depth",
    "max_stack_words",
];
const VISIBILITIES: [&str; 4] = ["visible", "hidden", "after_due_date", "after_published"];

/// Parses the test file `file` of `sources`, and reads its support files.
pub(super) fn parse_suite(sources: &SourceMap, file: FileId) -> ParseResult<TestSuite> {
    let source = sources.file(file);
    let table = DeTable::parse(source.text()).map_err(|error| {
        let span = error.span().map(|range| Span::new(file, range));
        let is_hexadecimal = span.is_some_and(|span| sources.snippet(span).starts_with('x'));
        let error = Diagnostic::error(span, error.message());
        if is_hexadecimal { error.help("write a hexadecimal number as `0x3000`") } else { error }
    })?;
    let document = Spanned::new(0..0, DeValue::Table(table.into_inner()));
    let mut parser = SuiteParser {
        directory: source.path().parent().unwrap_or(Path::new("")),
        suite: TestSuite::default(),
        values: ValueParser::new(),
        names: HashSet::new(),
    };
    parser.parse_document(Node::new(&document, file))?;
    Ok(parser.suite)
}

struct SuiteParser<'a> {
    /// The directory of the test file, to which its paths are relative.
    directory: &'a Path,
    suite: TestSuite,
    values: ValueParser,
    names: HashSet<String>,
}

impl SuiteParser<'_> {
    fn parse_document(&mut self, document: Node) -> ParseResult<()> {
        let (mut defaults, mut tables) = (Vec::new(), Vec::new());
        for entry @ Entry { key, node, .. } in document.parse_table()? {
            match key {
                "test" if node.value.as_array().is_none() => {
                    return Err(node.create_error("`[[test]]`, with two pairs of brackets"));
                }
                "test" => tables = node.parse_array(Ok)?,
                _ if TEST_KEYS.contains(&key) => defaults.push(entry),
                _ => self.parse_file_entry(entry)?,
            }
        }
        for (index, table) in (0..).zip(tables) {
            // Each table has its own sequence, so that editing one does not change the others.
            self.values.rng.seed(self.suite.seed.rotate_left(32) ^ index);
            self.expand_table(table, &defaults, None)?;
        }
        if self.suite.tests.is_empty() {
            let error = Diagnostic::error(document.span, "the file has no tests");
            return Err(error.help("start each test with a line `[[test]]`"));
        }
        Ok(())
    }

    fn parse_file_entry(&mut self, entry: Entry) -> ParseResult<()> {
        let (suite, node) = (&mut self.suite, entry.node);
        let parse_path = |node: Node| -> ParseResult<PathBuf> {
            let path = self.directory.join(node.parse_string()?);
            let message = format!("{} does not exist", path.display());
            if path.exists() { Ok(path) } else { Err(Diagnostic::error(node.span, message)) }
        };
        match entry.key {
            "convention" => {
                let choices = [Convention::Textbook, Convention::SaveAll, Convention::Register];
                suite.convention = Some(node.parse_choice(&choices.map(|it| (it.name(), it)))?);
            }
            "edition" => {
                let is_second = node.parse_integer(2..=3)? == 2;
                suite.edition = if is_second { Edition::Second } else { Edition::Third };
            }
            "seed" => suite.seed = node.parse_count()?,
            "optimize" => suite.optimizes = node.parse_boolean()?,
            "include" => suite.include_directories = node.parse_array(parse_path)?,
            "support" => {
                suite.support_files = node.parse_array(|element| {
                    let path = parse_path(element)?;
                    let bytes = read_file(&path)
                        .map_err(|error| Diagnostic::error(element.span, error.to_string()))?;
                    Ok((path, bytes))
                })?;
            }
            "files" => {
                suite.file_names = node.parse_array(|it| it.parse_string().map(str::to_owned))?;
            }
            "reference" => suite.reference = Some(parse_path(node)?),
            _ => return Err(diagnose_unknown_key(entry, &[FILE_KEYS, TEST_KEYS].concat())),
        }
        Ok(())
    }

    /// Adds the tests of `table`, which inherits the entries `inherited`. For a case, `parent` has
    /// the name of its `[[test]]` table and its own one-based number.
    fn expand_table<'a>(
        &mut self,
        table: Node<'a>,
        inherited: &[Entry<'a>],
        parent: Option<(&str, usize)>,
    ) -> ParseResult<()> {
        let (mut name, mut cases, mut repeat_count) = (None, None, None);
        let mut entries = inherited.to_vec();
        for entry @ Entry { key, node, .. } in table.parse_table()? {
            match key {
                "name" => name = Some(node.parse_string()?),
                "cases" if parent.is_none() => cases = Some((node, node.parse_array(Ok)?)),
                "repeat" => repeat_count = Some(node.parse_integer(1..=MAX_TEST_COUNT as i64)?),
                _ if TEST_KEYS.contains(&key) => entries.push(entry),
                _ => {
                    return Err(diagnose_unknown_key(entry, &[STRUCTURE_KEYS, TEST_KEYS].concat()));
                }
            }
        }
        let name = match (parent, name) {
            (None, Some(name)) => name.to_owned(),
            (None, None) => return Err(Diagnostic::error(table.span, "the test has no `name`")),
            (Some((parent_name, _)), Some(name)) => format!("{parent_name}: {name}"),
            (Some((parent_name, number)), None) => format!("{parent_name} #{number}"),
        };
        match (cases, repeat_count) {
            (None, None) => self.add_test(name, table.span, &entries),
            (None, Some(count)) => (1..=count)
                .try_for_each(|it| self.add_test(format!("{name} #{it}"), table.span, &entries)),
            (Some((node, _)), Some(_)) => Err(node.create_error("`cases` or `repeat`, not both")),
            (Some((node, cases)), None) if cases.is_empty() => Err(node.create_error("a case")),
            (Some((_, cases)), None) => (1..)
                .zip(cases)
                .try_for_each(|(it, case)| self.expand_table(case, &entries, Some((&name, it)))),
        }
    }

    /// Adds the test `name` at `span`, which consists of `entries`.
    fn add_test(&mut self, name: String, span: Span, entries: &[Entry]) -> ParseResult<()> {
        let mut test = Test { name, ..Test::new(span) };
        entries.iter().try_for_each(|&entry| self.parse_test_entry(entry, &mut test))?;
        if let Some(message) = self.find_inconsistency(&test) {
            return Err(Diagnostic::error(span, format!("the test `{}` {message}", test.name)));
        }
        self.names.insert(test.name.clone());
        self.suite.tests.push(test);
        Ok(())
    }

    /// Returns the reason that `test` cannot be added to the suite, if there is one.
    fn find_inconsistency(&self, test: &Test) -> Option<String> {
        let is_call = test.subroutine.is_some();
        let has_excess_arguments = test.expectations.iter().any(|expectation| {
            matches!(expectation, Expectation::Arguments(it) if it.len() > test.arguments.len())
        });
        let preserves_result = self.suite.convention == Some(Convention::Register)
            && test.preserved_registers.contains(&Reg::R0);
        let message = if self.suite.tests.len() == MAX_TEST_COUNT {
            &format!("exceeds the limit of {MAX_TEST_COUNT} tests")
        } else if test.name.trim().is_empty() {
            "has an empty `name`"
        } else if self.names.contains(&test.name) {
            "has the same name as an earlier test"
        } else if !is_call && !test.arguments.is_empty() {
            "has `arguments`, but no `call`"
        } else if is_call && test.start.is_some() {
            "has both `call` and `start`"
        } else if has_excess_arguments {
            "has more values in `expect.arguments` than in `arguments`"
        } else if preserves_result {
            "preserves R0, which holds the result under the `register` convention"
        } else if !test.comparisons.is_empty() && self.suite.reference.is_none() {
            "has `compare`, but the file has no `reference`"
        } else {
            return None;
        };
        Some(message.to_owned())
    }

    fn parse_test_entry(&mut self, entry: Entry, test: &mut Test) -> ParseResult<()> {
        let (values, node) = (&mut self.values, entry.node);
        match entry.key {
            "points" => test.points = node.parse_points()?,
            "visibility" => {
                test.visibility = node.parse_choice(&VISIBILITIES.map(|it| (it, it)))?
            }
            "call" => test.subroutine = Some(node.parse_string()?.to_owned()),
            "arguments" => test.arguments = values.parse_values(node)?,
            "returns" => test.set_expectation(Expectation::Result(values.parse_value(node)?)),
            "start" => test.start = Some(node.parse_string()?.to_owned()),
            "registers" => {
                for Entry { key, key_span, node } in node.parse_table()? {
                    let reg = resolve_register(key, key_span)?;
                    test.registers.push((reg, values.parse_value(node)?));
                }
            }
            "memory" => {
                for Entry { key, node, .. } in node.parse_table()? {
                    test.memory.retain(|(symbol, _)| symbol != key);
                    test.memory.push((key.to_owned(), values.parse_block(node)?));
                }
            }
            "input" => test.input = values.parse_bytes(node)?,
            "limit" => test.instruction_limit = node.parse_integer(1..=i64::MAX)?.cast_unsigned(),
            "protect" => test.protects_system_space = node.parse_boolean()?,
            "preserve" => test.preserved_registers = node.parse_array(Node::parse_register)?,
            "compare" => {
                test.comparisons = node.parse_array(|it| it.parse_string().map(Comparison::new))?;
            }
            "expect" => {
                for entry in node.parse_table()? {
                    self.parse_expect_entry(entry, test)?;
                }
            }
            key => unreachable!("`{key}` is not in TEST_KEYS"),
        }
        Ok(())
    }

    fn parse_expect_entry(&mut self, entry: Entry, test: &mut Test) -> ParseResult<()> {
        let (values, node) = (&mut self.values, entry.node);
        let expectation = match entry.key {
            "registers" => {
                for Entry { key, key_span, node } in node.parse_table()? {
                    let reg = resolve_register(key, key_span)?;
                    test.set_expectation(Expectation::Register(reg, values.parse_value(node)?));
                }
                return Ok(());
            }
            "memory" => {
                for Entry { key, node, .. } in node.parse_table()? {
                    let block = values.parse_block(node)?;
                    test.set_expectation(Expectation::Memory(key.to_owned(), block));
                }
                return Ok(());
            }
            "condition" => {
                let word = node.parse_choice(&[("n", u16::MAX), ("z", 0), ("p", 1)])?;
                Expectation::Conditions(Conditions::of(word))
            }
            "arguments" => Expectation::Arguments(values.parse_values(node)?),
            "output" => Expectation::Output(values.parse_bytes(node)?),
            "output_contains" => Expectation::OutputContains(values.parse_bytes(node)?),
            "calls" => Expectation::Calls(node.parse_array(|call| parse_call(call, values))?),
            "recursive" => Expectation::Recursive(node.parse_boolean()?),
            "max_instructions" => Expectation::Bound(Resource::Instructions, node.parse_count()?),
            "max_call_depth" => Expectation::Bound(Resource::CallDepth, node.parse_count()?),
            "max_stack_words" => Expectation::Bound(Resource::StackWords, node.parse_count()?),
            _ => return Err(diagnose_unknown_key(entry, EXPECT_KEYS)),
        };
        test.set_expectation(expectation);
        Ok(())
    }
}

/// call = "NAME" | { call = "NAME", arguments = [values] }
fn parse_call(node: Node, values: &mut ValueParser) -> ParseResult<ExpectedCall> {
    let (mut subroutine, mut arguments) = (node.value.as_str(), Vec::new());
    if subroutine.is_none() {
        for entry in node.parse_table()? {
            match entry.key {
                "call" => subroutine = Some(entry.node.parse_string()?),
                "arguments" => arguments = values.parse_values(entry.node)?,
                _ => return Err(entry.create_key_error(&["call", "arguments"])),
            }
        }
    }
    let subroutine = subroutine.ok_or_else(|| node.create_error("a `call` key"))?.to_owned();
    Ok(ExpectedCall { subroutine, arguments })
}

/// Returns the error for `entry`, whose key is misplaced or is not one of `valid_keys`.
fn diagnose_unknown_key(entry: Entry, valid_keys: &[&str]) -> Diagnostic {
    let key = entry.key;
    let help = if FILE_KEYS.contains(&key) {
        "move it to the top of the file, before the first `[[test]]`".to_owned()
    } else if STRUCTURE_KEYS.contains(&key) || TEST_KEYS.contains(&key) {
        "move it directly under a `[[test]]` line".to_owned()
    } else if EXPECT_KEYS.contains(&key) {
        format!("did you mean `expect.{key}`?")
    } else {
        return entry.create_key_error(valid_keys);
    };
    Diagnostic::error(entry.key_span, format!("the key `{key}` is not valid here")).help(help)
}
