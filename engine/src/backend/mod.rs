//! The back end: compiles the IR to host code with Cranelift.
//!
//! A region is one function, with a block for each entry point. The VM context holds every slot at
//! every entry point, so a bailout keeps no value alive. A slot that an entry point
//! reads is also a block parameter, in a host register. The code has no relocations, so one thread
//! can compile it and another can install it.

pub mod isa;
mod predicates;
mod region;
mod values;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, types::I64};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use crate::ir::tree::EntryPoint;
use crate::ir::values::{Slot, ValueTable};

/// The maximum displacement that native code applies to an address known to be in RAM.
pub const MAX_DISPLACEMENT: usize = 256;

/// The byte offsets of the VM context's fields, which the runtime defines.
#[derive(Clone, Copy)]
pub struct ContextLayout {
    pub slots: i32,
    pub pc: i32,
    pub exit_cause: i32,
    pub yield_budget: i32,
    pub optimized_instructions: i32,
    pub transition_count: i32,
    pub bailout_count: i32,
    pub fallback_count: i32,
    pub trampoline: i32,
    pub host_functions: i32,
    pub call_context: i32,
    pub writable_run_lengths: i32,
    pub entry_indices: i32,
    pub block_costs: i32,
    pub short_run_counts: i32,
    pub code: i32,
    pub baseline_code: i32,
}

impl ContextLayout {
    pub fn slot_offset(self, slot: Slot) -> i32 {
        self.slots + (slot.0 * size_of::<u32>()) as i32
    }
}

/// The start of a block of baseline code.
pub struct BlockEntry {
    /// The offset in the host code.
    pub offset: usize,
    /// The number of guest instructions in the block.
    pub length: u8,
}

/// A compiled function.
#[derive(Default)]
pub struct HostCode {
    pub bytes: Vec<u8>,
    /// For baseline code, the block at each entry point.
    pub blocks: Vec<BlockEntry>,
    /// Whether the function can jump directly to another region.
    pub chains: bool,
    /// The Cranelift IR and the assembly. Both are empty unless a listing was requested.
    pub ir: String,
    pub assembly: String,
}

pub struct Backend {
    isa: OwnedTargetIsa,
    layout: ContextLayout,
    context: Context,
    builder_context: FunctionBuilderContext,
}

impl Backend {
    pub fn new(isa: OwnedTargetIsa, layout: ContextLayout) -> Backend {
        Backend {
            isa,
            layout,
            context: Context::new(),
            builder_context: FunctionBuilderContext::new(),
        }
    }

    pub fn compile_region(
        &mut self,
        entry_points: &[EntryPoint],
        values: &ValueTable,
        chaining: bool,
        verbose: bool,
    ) -> HostCode {
        let (layout, mut chains) = (self.layout, false);
        let code = self.compile_function(region_signature(), verbose, |builder| {
            chains = region::emit_region(builder, layout, entry_points, values, chaining);
        });
        HostCode { chains, ..code }
    }

    /// Compiles a function that Rust can call. It calls its last argument, a region, with
    /// the other arguments.
    pub fn compile_trampoline(&mut self) -> HostCode {
        let mut signature = region_signature();
        signature.call_conv = isa::get_native_call_conv(&*self.isa);
        signature.params.push(AbiParam::new(I64));
        self.compile_function(signature, false, |builder| {
            let entry = builder.current_block().expect("the entry block is open");
            let parameters = builder.block_params(entry).to_vec();
            let (&region, arguments) =
                parameters.split_last().expect("the signature has parameters");
            let callee = builder.import_signature(region_signature());
            let call = builder.ins().call_indirect(callee, region, arguments);
            let remaining_budget = builder.inst_results(call)[0];
            builder.ins().return_(&[remaining_budget]);
        })
    }

    fn compile_function(
        &mut self,
        signature: Signature,
        verbose: bool,
        body: impl FnOnce(&mut FunctionBuilder),
    ) -> HostCode {
        self.context.clear();
        self.context.func.signature = signature;
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        body(&mut builder);
        builder.seal_all_blocks();
        builder.finalize(self.isa.frontend_config());

        let ir = if verbose { self.context.func.display().to_string() } else { String::new() };
        self.context.set_disasm(verbose);
        let compiled = self.context.compile(&*self.isa, &mut Default::default());
        let compiled = compiled
            .unwrap_or_else(|error| panic!("the translator emitted invalid IR: {:?}", error.inner));
        assert!(compiled.buffer.relocs().is_empty(), "native code must have no relocations");
        let assembly = compiled.vcode.clone().unwrap_or_default();
        HostCode { bytes: compiled.code_buffer().to_vec(), ir, assembly, ..HostCode::default() }
    }
}

/// Returns the signature `(context, memory, budget, entry_index) -> budget`.
fn region_signature() -> Signature {
    let word = AbiParam::new(I64);
    Signature { params: vec![word; 4], returns: vec![word], call_conv: CallConv::Tail }
}
