//! The small-data area: the static data that one `LDR` or `STR` can address from R4.
//!
//! The range is 32 words in each direction. The runtime's fixed globals are just below R4, and the
//! remaining words are allocated to the data with the most references per word. Other data is
//! accessed through pointers in literal pools.

use rustc_hash::FxHashMap;

use crate::abi::layout::FIXED_GLOBALS;
use crate::codegen::mir::MemoryLocation;
use crate::ir::{Cfg, Symbol, Value};
use crate::link::LinkedProgram;

const OFFSET_RANGE: i32 = 32;

/// The offset from R4 of each symbol in the small-data area.
pub struct SmallDataArea(FxHashMap<Symbol, i32>);

impl SmallDataArea {
    pub fn new(program: &LinkedProgram) -> Self {
        let weights = estimate_use_counts(program);
        let mut offsets: FxHashMap<Symbol, i32> = (1..)
            .zip(FIXED_GLOBALS)
            .map(|(below, (name, _))| (program.get_runtime_symbol(name), -below))
            .collect();
        let data = program.module.data.iter().filter(|data| !offsets.contains_key(&data.symbol));
        let mut candidates: Vec<(Symbol, i32, u64)> = data
            .filter_map(|data| {
                Some((data.symbol, data.word_count().try_into().ok()?, *weights.get(&data.symbol)?))
            })
            .collect();
        candidates.sort_by_key(|&(_, words, weight)| {
            std::cmp::Reverse(weight / words.clamp(1, OFFSET_RANGE) as u64)
        });
        let (mut above, mut below) = (Vec::new(), FIXED_GLOBALS.len() as i32);
        let (mut remaining_words, mut last) = (OFFSET_RANGE - 1, None);
        for (symbol, words, _) in candidates {
            if words <= remaining_words {
                remaining_words -= words;
                above.push((symbol, words));
            } else if below + words <= OFFSET_RANGE {
                below += words;
                offsets.insert(symbol, -below);
            } else {
                // The last array may extend out of range, because indexing needs only its start
                // address.
                last.get_or_insert((symbol, words));
            }
        }
        above.sort_by_key(|&(symbol, _)| (program.is_library(symbol), symbol));
        let mut next = 0;
        for (symbol, words) in above.into_iter().chain(last) {
            offsets.insert(symbol, next);
            next += words;
        }
        Self(offsets)
    }

    /// Returns the offset of `symbol` from R4, if it is in the small-data area.
    pub fn get_symbol_offset(&self, symbol: Symbol) -> Option<i32> {
        self.0.get(&symbol).copied()
    }

    /// Returns the offset of `location` from R4, if it is in range of `LDR` and `STR`.
    pub fn get_location_offset(&self, location: MemoryLocation) -> Option<i16> {
        let MemoryLocation::Static(symbol, offset) = location else { return None };
        let offset = self.get_symbol_offset(symbol)? + i32::from(offset.cast_signed());
        (-OFFSET_RANGE..OFFSET_RANGE).contains(&offset).then_some(offset as i16)
    }
}

/// Estimates how often each symbol's address is used, assuming eight iterations per loop.
fn estimate_use_counts(program: &LinkedProgram) -> FxHashMap<Symbol, u64> {
    let mut weights = FxHashMap::default();
    for function in &program.module.functions {
        let depths = Cfg::new(function).compute_loop_depths();
        let base = if program.is_library(function.symbol) { 32 } else { 1024 };
        for (block, depth) in function.blocks.iter().zip(depths) {
            // Passing an address as an argument costs one instruction wherever the symbol is.
            for inst in block.insts.iter().filter(|inst| !matches!(inst.op, crate::ir::Op::Call(_)))
            {
                inst.op.visit_values(|value| {
                    if let Value::Symbol(symbol, _) = *value {
                        *weights.entry(symbol).or_default() += base << (3 * depth.min(5));
                    }
                });
            }
        }
    }
    weights
}
