//! Self-modifying code: compiles an instruction whose operand changes at run time.
//!
//! A word that the program has written is not a code dependency, so further stores invalidate
//! nothing. The word is loaded as data. A predicate checks its opcode and registers, and its
//! immediate or offset is extracted at run time. Each encoding in the samples has its own path; any
//! other encoding ends the path, and the interpreter executes the instruction.

use lc3_interp::Instruction;

use crate::Pass;
use crate::build::builder::TreeBuilder;
use crate::build::path::{Path, decode_field};
use crate::ir::interval::Interval;
use crate::ir::tree::Tree;
use crate::ir::values::Value;

const MAX_ENCODINGS: u32 = 4;

impl<'a> TreeBuilder<'a> {
    /// Extends `path` from an instruction that is not constant.
    pub fn extend_self_modified(&mut self, mut path: Path<'a>) -> Tree {
        let address = Value::constant(path.pc.0);
        let allowed = self.is_pass_enabled(Pass::Rewrites) && self.guest.is_executable(path.pc);
        match allowed.then(|| self.load_word(&mut path, address)).flatten() {
            Some(word) => self.build_encoding_paths(path, word, MAX_ENCODINGS),
            None => self.end_before_pc(path),
        }
    }

    fn build_encoding_paths(
        &mut self,
        mut path: Path<'a>,
        word: Value,
        remaining_forms: u32,
    ) -> Tree {
        let example = path.samples.steps(path.pc).next().map(|step| step.word);
        let current = (remaining_forms == MAX_ENCODINGS).then(|| self.guest.memory[path.pc]);
        let Some(example) = example.or(current).filter(|_| remaining_forms > 0) else {
            return self.end_before_pc(path);
        };
        let instruction = Instruction::decode(example);
        let width = decode_field(instruction).map_or(0, |(_, width)| width);
        let form = self.values.and(word, Value::constant(u16::MAX << width));
        let predicate =
            self.values.build_predicate(form, Interval::only(example >> width << width));
        let run = |builder: &mut Self, mut path: Path<'a>| {
            let field = builder.extract_signed_field(word, width);
            match builder.execute(&mut path, instruction, field) {
                Some(transfer) => {
                    builder.result.code_dependencies.push(path.pc);
                    builder.record_pass_applied(Pass::Rewrites);
                    builder.build_successors(path, transfer)
                }
                None => builder.end_before_pc(path),
            }
        };
        let try_another = |builder: &mut Self, path| {
            builder.build_encoding_paths(path, word, remaining_forms - 1)
        };
        path.test_count += 2;
        self.build_branch(
            path,
            predicate,
            |steps| steps[0].word >> width == example >> width,
            run,
            try_another,
        )
    }

    /// Returns the low `width` bits of `word`, sign-extended.
    fn extract_signed_field(&mut self, word: Value, width: u32) -> Value {
        let sign = (1 << width) >> 1;
        let biased = self.values.and(word.plus(sign), Value::constant((1 << width) - 1));
        biased.plus(sign.wrapping_neg())
    }
}
