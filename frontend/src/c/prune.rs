//! Removes the declarations of standard headers that a translation unit does not use.
//!
//! For a small program or a library member, parsing its headers takes longer than parsing its code.

use rustc_hash::FxHashSet;

use super::library::is_standard_header;
use super::token::Token;
use crate::source::SourceMap;

/// Returns `tokens` without each declaration that is in a standard header, is not a typedef, and has
/// no identifier that occurs outside those headers.
pub fn prune_unused_declarations(mut tokens: Vec<Token>, sources: &SourceMap) -> Vec<Token> {
    // A token from a macro body is located at the invocation, so it counts as a use.
    let (mut used_names, mut header_ranges, mut start) = (FxHashSet::default(), Vec::new(), 0);
    for run in tokens.chunk_by(|a, b| a.span.file == b.span.file) {
        match is_standard_header(sources.file(run[0].span.file).path()) {
            true => header_ranges.push(start..start + run.len()),
            false => used_names.extend(run.iter().filter_map(get_library_name)),
        }
        start += run.len();
    }
    let is_used =
        |token: &Token| get_library_name(token).is_some_and(|name| used_names.contains(name));
    let mut is_unused = vec![false; tokens.len()];
    for range in header_ranges {
        let (mut start, mut brace_depth) = (range.start, 0);
        for index in range {
            match tokens[index].symbol() {
                "{" => brace_depth += 1,
                "}" => brace_depth -= 1,
                ";" if brace_depth == 0 => {
                    let declaration = &tokens[start..=index];
                    if !declaration[0].is("typedef") && !declaration.iter().any(is_used) {
                        is_unused[start..=index].fill(true);
                    }
                    start = index + 1;
                }
                _ => {}
            }
        }
    }
    let mut is_unused = is_unused.into_iter();
    tokens.retain(|_| is_unused.next() == Some(false));
    tokens
}

/// Returns the name that the identifier `token` uses: `abs` for both `abs` and `__builtin_abs`.
fn get_library_name(token: &Token) -> Option<&str> {
    token.identifier().map(|name| name.strip_prefix("__builtin_").unwrap_or(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::token::{classify_keywords, spell_tokens};
    use crate::c::{Options, preprocess};
    use crate::diagnostic::Diagnostics;

    #[test]
    fn prune_keeps_types_and_used_declarations() {
        let mut sources = SourceMap::new();
        let text = "#include <stdlib.h>\n#include <math.h>\n#define CALL(x) a##x\n\
                    int f(void) { return CALL(bs)(isnan(__builtin_rand())); }";
        let file = sources.add("test.c", text);
        let tokens = preprocess::preprocess_file(
            &mut sources,
            file,
            &Options::default(),
            &mut Diagnostics::new(),
        );
        let text = spell_tokens(&prune_unused_declarations(classify_keywords(tokens), &sources));
        for kept in
            ["int abs(int);", "rand(void);", "__fpclassify(double);", "{ int quot, rem; } div_t;"]
        {
            assert!(text.contains(kept), "{text}");
        }
        assert!(!text.contains("malloc") && !text.contains("sqrt"), "{text}");
    }
}
