//! Lookup of names in the standard headers, for sources that use a name without including its
//! header.
//!
//! There is no separate table of names: the header text is searched, and a header is parsed only
//! when a function's prototype is needed.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::token::classify_keywords;
use super::tree::{Attributes, TranslationUnit};
use super::types::{Record, Type};
use super::{Options, parse, preprocess};
use crate::diagnostic::Diagnostics;
use crate::runtime;
use crate::source::SourceMap;

/// The standard headers, in order of preference for suggestions.
const HEADERS: [&str; 22] = [
    "stddef.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "ctype.h",
    "math.h",
    "stdbool.h",
    "limits.h",
    "stdint.h",
    "stdarg.h",
    "setjmp.h",
    "assert.h",
    "errno.h",
    "float.h",
    "inttypes.h",
    "time.h",
    "linkage.h",
    "coroutine.h",
    "stdalign.h",
    "locale.h",
    "sys/types.h",
    "lc3/builtins.h",
];

fn iter_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    HEADERS.into_iter().filter_map(|header| Some((header, runtime::find_header(header)?)))
}

/// Returns true if `path` is the name under which a standard header is loaded.
pub fn is_standard_header(path: &Path) -> bool {
    let name = path.to_str().and_then(|path| path.strip_prefix('<')?.strip_suffix('>'));
    name.is_some_and(|name| HEADERS.contains(&name))
}

/// Returns the header that defines `name` as a macro or a typedef.
pub fn find_defining_header(name: &str) -> Option<&'static str> {
    let defines = |line: &str| {
        let mut words = line.split([' ', '(', '*', ';']).filter(|word| !word.is_empty());
        match words.next() {
            Some("#define") => words.next() == Some(name),
            Some("typedef") => {
                words.next_back().is_some_and(|last| last.split('[').next() == Some(name))
            }
            _ => false,
        }
    };
    iter_headers().find(|(_, text)| text.lines().any(defines)).map(|(header, _)| header)
}

/// The declaration of a library function.
pub struct Prototype {
    pub header: &'static str,
    pub ty: Type,
    pub attributes: Attributes,
}

/// The standard headers that have been parsed.
#[derive(Default)]
pub struct HeaderCache {
    units: FxHashMap<&'static str, TranslationUnit>,
}

impl HeaderCache {
    /// Returns the declaration of the library function `name`.
    pub fn find_prototype(&mut self, name: &str) -> Option<Prototype> {
        runtime::find_defining_member(name)?;
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        let has_name =
            |text: &str| text.contains(name) && text.split(is_separator).any(|word| word == name);
        iter_headers().filter(|(_, text)| has_name(text)).find_map(|(header, text)| {
            let unit = self.units.entry(header).or_insert_with(|| parse_header(header, text));
            let (_, global) = unit.globals().find(|(_, global)| &*global.name == name)?;
            Some(Prototype { header, ty: global.ty.clone(), attributes: global.attributes })
        })
    }

    /// Removes and returns the records of the parsed headers. Types returned by `find_prototype`
    /// may refer to them.
    pub fn take_records(&mut self) -> impl Iterator<Item = Rc<Record>> {
        self.units.values_mut().flat_map(|unit| unit.records.drain(..))
    }
}

fn parse_header(header: &str, text: &str) -> TranslationUnit {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add(format!("<{header}>"), text);
    let tokens =
        preprocess::preprocess_file(&mut sources, file, &Options::default(), &mut diagnostics);
    parse::parse_translation_unit(&classify_keywords(tokens), &mut diagnostics)
}
