//! The calling context tree and its flame graph.
//!
//! Recursion can produce exponentially many contexts, so the tree is bounded. A call that would
//! exceed the depth or size limit is attributed to its caller's context.

use std::io;

use inferno::flamegraph::{self, Options};
use lc3_frontend::text::escape_controls;
use lc3_interp::Addr;
use rustc_hash::FxHashMap;

use crate::index::ProgramIndex;

const MAX_CONTEXT_DEPTH: u16 = 64;
const MAX_CONTEXTS: usize = 50_000;

struct Context {
    caller: Option<u32>,
    entry: Addr,
    depth: u16,
    self_instructions: u64,
    /// A one-entry cache: the entry address and context of the latest callee.
    last_call: Option<(Addr, u32)>,
}

#[derive(Default)]
pub(super) struct ContextTree {
    contexts: Vec<Context>,
    children: FxHashMap<(Option<u32>, Addr), u32>,
}

impl ContextTree {
    /// Returns the context of a call to `entry` from the context `caller`.
    pub fn get_child(&mut self, caller: Option<u32>, entry: Addr) -> u32 {
        let Some(caller) = caller else { return self.find_or_insert(None, entry) };
        // Loops and recursion repeat the same call, so the cache avoids most hash lookups.
        match self.contexts[caller as usize].last_call {
            Some((callee, context)) if callee == entry => context,
            _ => {
                let context = self.find_or_insert(Some(caller), entry);
                self.contexts[caller as usize].last_call = Some((entry, context));
                context
            }
        }
    }

    fn find_or_insert(&mut self, caller: Option<u32>, entry: Addr) -> u32 {
        if let Some(&known) = self.children.get(&(caller, entry)) {
            return known;
        }
        let depth = caller.map_or(0, |caller| self.contexts[caller as usize].depth + 1);
        if let Some(caller) =
            caller.filter(|_| depth == MAX_CONTEXT_DEPTH || self.contexts.len() == MAX_CONTEXTS)
        {
            return caller;
        }
        let context = self.contexts.len() as u32;
        self.contexts.push(Context { caller, entry, depth, self_instructions: 0, last_call: None });
        self.children.insert((caller, entry), context);
        context
    }

    pub fn add_instructions(&mut self, context: u32, instructions: u64) {
        self.contexts[context as usize].self_instructions += instructions;
    }

    /// Returns one line for each context in folded-stack format, as in `main;fib;fib 120`.
    pub fn to_folded_stacks(&self, index: &ProgramIndex) -> Vec<String> {
        let mut paths: Vec<String> = Vec::with_capacity(self.contexts.len());
        for context in &self.contexts {
            let name = index.get_subroutine_name(context.entry).replace(';', ":");
            paths.push(match context.caller {
                Some(caller) => format!("{};{name}", paths[caller as usize]),
                None => name,
            });
        }
        let executed =
            paths.iter().zip(&self.contexts).filter(|(_, context)| context.self_instructions > 0);
        executed.map(|(path, context)| format!("{path} {}", context.self_instructions)).collect()
    }
}

/// Renders the `folded` stacks as an SVG document with the heading `title`.
pub(super) fn render_svg(folded: &[String], title: &str) -> io::Result<Vec<u8>> {
    let mut options = Options::default();
    options.title = escape_controls(title).into_owned();
    options.count_name = "instructions".to_owned();
    options.name_type = "Subroutine:".to_owned();
    options.deterministic = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, folded.iter().map(String::as_str), &mut svg)?;
    Ok(svg)
}
