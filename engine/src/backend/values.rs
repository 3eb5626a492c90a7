//! Lowering of symbolic values to Cranelift IR. A value is computed at its first use on a path.
//!
//! A guest word is held in a 32-bit value whose upper half is unspecified. It is truncated to 16
//! bits only for comparison, division and addressing.

use cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Type};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::{ContextLayout, MAX_DISPLACEMENT};
use crate::ir::interval::Interval;
use crate::ir::values::{Atom, Op, Predicate, Slot, Sum, Value, ValueTable};

/// Flags for accesses that cannot trap and need not be aligned.
pub const NO_TRAP: MemFlagsData = MemFlagsData::new().with_notrap();

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Atom(Atom),
    Sum(Sum),
    /// The first zero-extended address emitted for this sum. It is known to be in RAM.
    BaseAddress(Sum),
    /// The sum zero-extended to a host address.
    Index(Sum),
}

/// A host value that holds a sum plus the constant `bias`.
#[derive(Clone, Copy)]
struct Biased {
    value: ir::Value,
    bias: u16,
}

/// A guest address in host form: an optional index register plus a displacement in words.
#[derive(Clone, Copy)]
pub struct HostAddress {
    index: Option<ir::Value>,
    words: i32,
}

impl HostAddress {
    pub fn plus(self, words: u16) -> HostAddress {
        HostAddress { words: self.words + i32::from(words), ..self }
    }
}

/// The numbers of computed values and of dominating tests at the start of a subtree.
pub struct Scope {
    value_count: usize,
    test_count: usize,
}

pub struct ValueLowering<'a, 'f> {
    pub builder: &'a mut FunctionBuilder<'f>,
    pub values: &'a ValueTable,
    /// The host address of guest memory.
    pub memory: ir::Value,
    /// The host address of the VM context.
    pub context: ir::Value,
    pub layout: ContextLayout,
    /// The block parameters of the current entry point.
    pub entry: [Option<ir::Value>; Slot::COUNT],
    /// The guards and branch outcomes that hold in the current block.
    pub dominating_tests: Vec<Predicate>,
    /// The values computed in dominating blocks.
    computed: FxHashMap<Key, Biased>,
    /// Each insertion into `computed`, with the entry that it replaced.
    undo_log: Vec<(Key, Option<Biased>)>,
}

impl<'a, 'f> ValueLowering<'a, 'f> {
    pub fn new(
        builder: &'a mut FunctionBuilder<'f>,
        values: &'a ValueTable,
        layout: ContextLayout,
        context: ir::Value,
        memory: ir::Value,
    ) -> Self {
        ValueLowering {
            builder,
            values,
            memory,
            context,
            layout,
            entry: [None; Slot::COUNT],
            dominating_tests: Vec::new(),
            computed: FxHashMap::default(),
            undo_log: Vec::new(),
        }
    }

    /// Starts the code that the current block dominates.
    pub fn open_scope(&self) -> Scope {
        Scope { value_count: self.undo_log.len(), test_count: self.dominating_tests.len() }
    }

    /// Discards the values and tests that were added since `scope` was opened.
    pub fn close_scope(&mut self, scope: Scope) {
        for (key, replaced) in self.undo_log.drain(scope.value_count..).rev() {
            match replaced {
                Some(replaced) => self.computed.insert(key, replaced),
                None => self.computed.remove(&key),
            };
        }
        self.dominating_tests.truncate(scope.test_count);
    }

    fn cache_value(&mut self, key: Key, biased: Biased) -> Biased {
        self.undo_log.push((key, self.computed.insert(key, biased)));
        biased
    }

    fn get_key(&self, sum: Sum) -> Key {
        match *self.values.terms(sum) {
            [(atom, 1)] => Key::Atom(atom),
            _ => Key::Sum(sum),
        }
    }

    /// Emits `address` zero-extended, and caches it under `key`. Later uses of its sum read the
    /// same host value, so that the sum occupies one register.
    fn emit_index(&mut self, key: Key, address: Value) -> ir::Value {
        let (index, bias) = (self.emit_unsigned(I64, address), address.offset);
        let value = self.builder.ins().ireduce(I32, index);
        self.cache_value(self.get_key(address.sum), Biased { value, bias });
        self.cache_value(key, Biased { value: index, bias }).value
    }

    pub fn emit_constant(&mut self, ty: Type, bits: impl Into<i64>) -> ir::Value {
        self.builder.ins().iconst(ty, bits.into())
    }

    pub fn emit_slot_load(&mut self, slot: Slot) -> ir::Value {
        self.builder.ins().load(I32, NO_TRAP, self.context, self.layout.slot_offset(slot))
    }

    /// Emits `word` sign-extended, so that a small negative number is a short immediate.
    fn emit_word(&mut self, word: u16) -> ir::Value {
        self.emit_constant(I32, i32::from(word.cast_signed()).cast_unsigned())
    }

    pub fn emit_value(&mut self, value: Value) -> ir::Value {
        if let Some(word) = value.as_constant() {
            return self.emit_word(word);
        }
        if let (&[(atom, u16::MAX)], u16::MAX) = (self.values.terms(value.sum), value.offset)
            && let Biased { value: operand, bias: 0 } = self.emit_atom(atom)
        {
            return self.builder.ins().bnot(operand);
        }
        let sum = self.emit_biased(value.sum);
        if value.offset == sum.bias {
            return sum.value;
        }
        let offset = self.emit_word(value.offset.wrapping_sub(sum.bias));
        self.builder.ins().iadd(sum.value, offset)
    }

    /// Emits `value` zero-extended to type `ty`.
    pub fn emit_unsigned(&mut self, ty: Type, value: Value) -> ir::Value {
        if let Some(word) = value.as_constant() {
            return self.emit_constant(ty, word);
        }
        if value.offset == 0
            && self.values.as_op(value.sum).is_some_and(is_zero_extended)
            && let Biased { value: word, bias: 0 } = self.emit_biased(value.sum)
        {
            return if ty == I32 { word } else { self.builder.ins().uextend(ty, word) };
        }
        let narrow = self.emit_narrow(value);
        self.builder.ins().uextend(ty, narrow)
    }

    pub fn emit_narrow(&mut self, value: Value) -> ir::Value {
        if let Some(word) = value.as_constant() {
            return self.emit_constant(I16, word);
        }
        let wide = self.emit_value(value);
        self.builder.ins().ireduce(I16, wide)
    }

    /// Emits `address` in host form. The caller must check that `address` is in RAM before any
    /// access.
    ///
    /// Two RAM addresses within [`MAX_DISPLACEMENT`] of each other cannot wrap around the end of
    /// memory, because the device page is larger than that distance. One address is therefore the
    /// other plus a host displacement.
    ///
    /// If the dominating tests show that `address` does not wrap, its offset is a displacement too.
    pub fn emit_address(&mut self, address: Value) -> HostAddress {
        if let Some(address) = address.as_constant() {
            return HostAddress { index: None, words: address.into() };
        }
        let base_address = self.computed.get(&Key::BaseAddress(address.sum)).copied();
        if let Some(Biased { value: index, bias: offset }) = base_address {
            let distance = address.offset.wrapping_sub(offset).cast_signed();
            if usize::from(distance.unsigned_abs()) <= MAX_DISPLACEMENT {
                return HostAddress { index: Some(index), words: distance.into() };
            }
        }
        if let Some(words) = self.get_known_range(address.sum).find_displacement(address.offset) {
            let key = Key::Index(address.sum);
            let cached = self.computed.get(&key).map(|index| index.value);
            let index = cached.unwrap_or_else(|| self.emit_index(key, address.sum.plus(0)));
            return HostAddress { index: Some(index), words };
        }
        let index = match base_address {
            Some(_) => self.emit_unsigned(I64, address),
            None => self.emit_index(Key::BaseAddress(address.sum), address),
        };
        HostAddress { index: Some(index), words: 0 }
    }

    /// Returns the host base and displacement of the element for `address` in `table`, whose
    /// elements have `1 << shift` bytes.
    pub fn emit_element_address(
        &mut self,
        table: ir::Value,
        shift: u8,
        address: HostAddress,
    ) -> (ir::Value, i32) {
        let Some(mut index) = address.index else { return (table, address.words << shift) };
        if shift > 0 {
            index = self.builder.ins().ishl_imm_u(index, i64::from(shift));
        }
        (self.builder.ins().iadd(table, index), address.words << shift)
    }

    /// Emits `sum` in the current block, so that later uses share it and it loads nothing more.
    pub fn emit_sum(&mut self, sum: Sum) {
        if sum != Sum::ZERO {
            self.emit_biased(sum);
        }
    }

    /// Emits `sum`, which must not be [`Sum::ZERO`], plus any constant.
    fn emit_biased(&mut self, sum: Sum) -> Biased {
        if let Key::Atom(atom) = self.get_key(sum) {
            return self.emit_atom(atom);
        }
        if let Some(&biased) = self.computed.get(&Key::Sum(sum)) {
            return biased;
        }
        let biased = match self.values.addends(sum) {
            Some((a, b))
                if 1 + self.estimate_cost(a, 3) + self.estimate_cost(b, 3)
                    < self.estimate_cost(sum, 0) =>
            {
                let (a, b) = (self.emit_biased(a), self.emit_biased(b));
                let value = self.builder.ins().iadd(a.value, b.value);
                Biased { value, bias: a.bias.wrapping_add(b.bias) }
            }
            _ => self.emit_terms(sum),
        };
        self.cache_value(Key::Sum(sum), biased)
    }

    /// Returns the number of host operations needed to compute `sum`, searching `depth` levels of
    /// its addends.
    fn estimate_cost(&self, sum: Sum, depth: u32) -> usize {
        if self.computed.contains_key(&Key::Sum(sum)) {
            return 0;
        }
        let terms = self.values.terms(sum);
        let products =
            terms.iter().filter(|(_, coefficient)| !matches!(coefficient, 1 | 0xFFFF)).count();
        let direct = terms.len() - 1 + 2 * products;
        match self.values.addends(sum) {
            Some((a, b)) if depth > 0 && direct > 1 => {
                direct.min(1 + self.estimate_cost(a, depth - 1) + self.estimate_cost(b, depth - 1))
            }
            _ => direct,
        }
    }

    fn emit_terms(&mut self, sum: Sum) -> Biased {
        let terms = self.values.terms(sum);
        let (added, subtracted) = (
            terms.iter().filter(|term| term.1 != 0xFFFF),
            terms.iter().filter(|term| term.1 == 0xFFFF),
        );
        let (mut total, mut total_bias) = (None, 0_u16);
        for &(atom, coefficient) in added.chain(subtracted) {
            let Biased { value: atom, bias } = self.emit_atom(atom);
            total_bias = total_bias.wrapping_add(bias.wrapping_mul(coefficient));
            let term = match coefficient {
                1 | 0xFFFF => atom,
                _ if coefficient.is_power_of_two() => {
                    self.builder.ins().ishl_imm_u(atom, i64::from(coefficient.ilog2()))
                }
                _ => self.builder.ins().imul_imm_u(atom, i64::from(coefficient)),
            };
            total = Some(match (total, coefficient) {
                (None, 0xFFFF) => self.builder.ins().ineg(term),
                (None, _) => term,
                (Some(total), 0xFFFF) => self.builder.ins().isub(total, term),
                (Some(total), _) => self.builder.ins().iadd(total, term),
            });
        }
        Biased { value: total.expect("the sum has a term"), bias: total_bias }
    }

    fn emit_atom(&mut self, atom: Atom) -> Biased {
        if let Some(&biased) = self.computed.get(&Key::Atom(atom)) {
            return biased;
        }
        let value = match self.values.op(atom) {
            Op::Entry(slot) => self.entry[slot.0].unwrap_or_else(|| self.emit_slot_load(slot)),
            Op::Opaque(sum) => self.emit_value(sum.plus(0)),
            Op::Load(address) => {
                let address = self.emit_address(address);
                let (base, displacement) = self.emit_element_address(self.memory, 1, address);
                self.builder.ins().uload16(I32, NO_TRAP, base, displacement)
            }
            Op::And(a, b) => {
                let (a, b) = (self.emit_value(a), self.emit_value(b));
                self.builder.ins().band(a, b)
            }
            Op::Or(a, b) => {
                let (a, b) = (self.emit_value(a), self.emit_value(b));
                self.builder.ins().bor(a, b)
            }
            Op::Xor(a, b) => {
                let (a, b) = (self.emit_value(a), self.emit_value(b));
                self.builder.ins().bxor(a, b)
            }
            Op::ShiftRight(value, count) => {
                let value = self.emit_unsigned(I32, value);
                self.builder.ins().ushr_imm_u(value, i64::from(count))
            }
            Op::Less { .. } => {
                let sum = self.values.atom_sum(atom);
                let condition = self.emit_predicate(Predicate { sum, range: Interval::NONZERO });
                self.builder.ins().uextend(I32, condition)
            }
            Op::PopCount(value) => {
                let value = self.emit_unsigned(I32, value);
                self.builder.ins().popcnt(value)
            }
            Op::SmearRight(value) => {
                let value = self.emit_unsigned(I32, value);
                let leading_zeros = self.builder.ins().clz(value);
                let ones = self.emit_constant(I64, u32::MAX);
                let smeared = self.builder.ins().ushr(ones, leading_zeros);
                self.builder.ins().ireduce(I32, smeared)
            }
            Op::DivideWide { high, low, divisor } => {
                let (high, low) = (self.emit_value(high), self.emit_unsigned(I32, low));
                let high = self.builder.ins().ishl_imm_u(high, i64::from(u16::BITS));
                let dividend = self.builder.ins().bor(high, low);
                self.emit_host_division(dividend, divisor)
            }
            Op::Multiply(a, b) => {
                let (a, b) = (self.emit_value(a), self.emit_value(b));
                self.builder.ins().imul(a, b)
            }
            Op::Divide(dividend, divisor) => self.emit_division(dividend, divisor),
            Op::ShiftLeft(value, count) => {
                let (value, count, max_count) =
                    (self.emit_value(value), self.emit_unsigned(I32, count), self.emit_word(16));
                let count = self.builder.ins().umin(count, max_count);
                self.builder.ins().ishl(value, count)
            }
            Op::Select(predicate, if_true, if_false)
                if (if_true, if_false) == (Value::constant(1), Value::constant(0)) =>
            {
                let condition = self.emit_predicate(predicate);
                self.builder.ins().uextend(I32, condition)
            }
            Op::Select(predicate, if_true, if_false) => {
                let (if_true, if_false, condition) = (
                    self.emit_value(if_true),
                    self.emit_value(if_false),
                    self.emit_predicate(predicate),
                );
                self.builder.ins().select(condition, if_true, if_false)
            }
        };
        self.cache_value(Key::Atom(atom), Biased { value, bias: 0 })
    }

    /// Emits a division that cannot trap. Both arms of a select are evaluated, so `divisor` may be zero.
    fn emit_host_division(&mut self, dividend: ir::Value, divisor: Value) -> ir::Value {
        let is_nonzero = self.is_known_nonzero(divisor);
        let mut divisor = self.emit_unsigned(I32, divisor);
        if !is_nonzero {
            let one = self.emit_word(1);
            divisor = self.builder.ins().umax(divisor, one);
        }
        self.builder.ins().udiv(dividend, divisor)
    }

    fn emit_division(&mut self, dividend: Value, divisor: Value) -> ir::Value {
        let Some(divisor) = divisor.as_constant() else {
            let dividend = self.emit_unsigned(I32, dividend);
            return self.emit_host_division(dividend, divisor);
        };
        // The rounded-up reciprocal has an error below 2^-16 for any 16-bit dividend, so the
        // truncated quotient is exact.
        let reciprocal =
            self.emit_constant(I64, (1u64 << 32).div_ceil(divisor.into()).cast_signed());
        let dividend = self.emit_unsigned(I64, dividend);
        let product = self.builder.ins().imul(dividend, reciprocal);
        let quotient = self.builder.ins().ushr_imm_u(product, 32);
        self.builder.ins().ireduce(I32, quotient)
    }
}

/// Returns true if the code emitted for `op` clears the upper half of its 32 bits.
fn is_zero_extended(op: Op) -> bool {
    match op {
        Op::Load(_) | Op::ShiftRight(..) | Op::PopCount(_) | Op::SmearRight(_) | Op::Divide(..) => {
            true
        }
        Op::And(_, mask) => mask.as_constant().is_some_and(|mask| mask.cast_signed() >= 0),
        _ => false,
    }
}
