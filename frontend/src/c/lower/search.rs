//! `--nonlocal search`: a callee's static link is found at the call, on the dynamic chain.
//!
//! Optimised frames have no dynamic link, so each function that makes such a call has a *search
//! record*, and receives its caller's as a hidden argument (`runtime/linkage/search.c`):
//!
//! ```text
//! +0  dynamic link   the caller's record, or null
//! +1  length         the number of records that follow this one on the chain
//! +2  level          the function's nesting level
//! +3  environment
//! +4  static link
//! ```
//!
//! While calls are direct, the nearest activation at the parent's level is the callee's static
//! parent. That does not hold beyond a function that was called through a pointer. Such a function
//! has a null dynamic link, and the search continues along the static link that it was given.
//!
//! Every record on the chain must stay in memory. So that a deep recursion can still be paged, a
//! record beyond [`MAX_CHAIN_LENGTH`] is left off the chain of any callee that cannot refer to it.

use super::function::FunctionLowering;
use crate::abi::symbols;
use crate::c::tree::GlobalId;
use crate::c::types::Type;
use crate::ir::{Access, Call, Comparison, Cond, Role, Value};

const RECORD_WORDS: u16 = 5;
const DYNAMIC_LINK_OFFSET: u16 = 0;
const LENGTH_OFFSET: u16 = 1;
const LEVEL_OFFSET: u16 = 2;
const ENVIRONMENT_OFFSET: u16 = 3;
const STATIC_LINK_OFFSET: u16 = 4;

/// The chain length at which a function stops passing its record to itself and to its siblings.
const MAX_CHAIN_LENGTH: u16 = 64;

impl FunctionLowering<'_, '_> {
    /// Emits the entry code that builds the function's search record, and returns the record's
    /// address. `environment` is the function's own, or null.
    pub fn build_search_record(&mut self, environment: Value) -> Value {
        let record = self.allocate_temporary(RECORD_WORDS);
        let parameter = (self.lowering.takes_dynamic_link(self.function))
            .then(|| Value::Slot(self.builder.add_param(1), 0));
        self.describe_search_record(record, parameter);
        self.with_note("add a search record to the dynamic chain".into(), |this| {
            let (caller, length) = parameter.map_or((Value::ZERO, Value::ZERO), |parameter| {
                let caller = this.load_word(parameter, 0);
                let length = this.load_word(caller, LENGTH_OFFSET);
                (caller, this.builder.emit_offset(length, 1))
            });
            // A search returns only what is reachable from the searching function's static link,
            // so the escape analysis must not follow the dynamic link or the environment.
            for (offset, link) in [(DYNAMIC_LINK_OFFSET, caller), (ENVIRONMENT_OFFSET, environment)]
            {
                let address = this.builder.emit_offset(record, offset);
                this.builder.emit_store(address, link.into(), Access::Unpinned);
            }
            let level = this.lowering.captures.frame(this.function).level;
            let static_link = this.load_static_link(this.function);
            this.store_word(record, LENGTH_OFFSET, length);
            this.store_word(record, LEVEL_OFFSET, Value::Const(level as u16));
            this.store_word(record, STATIC_LINK_OFFSET, static_link);
        });
        record
    }

    /// Describes the words of `record`, and the slot of the hidden `parameter`, to a debugger.
    fn describe_search_record(&mut self, record: Value, parameter: Option<Value>) {
        if let Some(slot) = parameter {
            self.describe_slot(Role::Auxiliary, "caller's search record", slot).is_parameter = true;
        }
        let pointer = Type::VOID.into_pointer();
        for (offset, label, ty) in [
            (DYNAMIC_LINK_OFFSET, "search: dynamic link", &pointer),
            (LENGTH_OFFSET, "search: chain length", &Type::INT),
            (LEVEL_OFFSET, "search: level", &Type::INT),
            (ENVIRONMENT_OFFSET, "search: environment", &pointer),
            (STATIC_LINK_OFFSET, "search: static link", &pointer),
        ] {
            let address = self.builder.emit_offset(record, offset);
            self.describe_typed_slot(Role::Auxiliary, label, ty, address);
        }
    }

    /// Searches the dynamic chain from `record`, and returns the environment of `parent`.
    pub fn search_for_environment(&mut self, record: Value, parent: GlobalId) -> Value {
        let level = Value::Const(self.lowering.captures.frame(parent).level as u16);
        let (pointer, span) = (Type::VOID.into_pointer(), self.unit[self.function].span);
        let args = [(record, &pointer), (level, &Type::INT)];
        self.call_runtime_with_types(symbols::FIND_ENVIRONMENT, &args, &pointer, span).unwrap_word()
    }

    /// Prepends the dynamic link for `callee` to the arguments of `call`, if `callee` takes one.
    /// `record` is the current function's search record.
    pub fn pass_dynamic_link(&mut self, record: Value, callee: GlobalId, call: &mut Call) {
        if self.lowering.takes_dynamic_link(callee) {
            let is_child = self.unit[callee].parent == Some(self.function);
            let may_omit_record = !is_child && self.lowering.takes_dynamic_link(self.function);
            let link = if may_omit_record { self.select_bounded_chain(record) } else { record };
            call.args.insert(0, link.into());
            call.borrowed_addresses.push(link);
        }
    }

    /// Returns `record`, or its dynamic link if the chain has reached [`MAX_CHAIN_LENGTH`].
    fn select_bounded_chain(&mut self, record: Value) -> Value {
        let length = self.load_word(record, LENGTH_OFFSET);
        let test = Comparison { cond: Cond::Lt, lhs: length, rhs: Value::Const(MAX_CHAIN_LENGTH) };
        self.select_or_load(test, record, record, DYNAMIC_LINK_OFFSET)
    }
}
