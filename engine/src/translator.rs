//! The compilation pipeline.
//!
//! ```text
//! traces -> profile -> a tree for each entry point -> regions -> Cranelift -> host code
//!           `------------------- build ------------------'       backend
//! ```

use cranelift_codegen::isa::OwnedTargetIsa;
use lc3_interp::Addr;

use crate::backend::{Backend, HostCode};
use crate::build::request::CompileRequest;
use crate::build::{History, build_regions};
use crate::ir::print::format_region;
use crate::runtime::CompiledRegion;
use crate::runtime::context::VmContext;
use crate::{Listings, Pass, Passes, Tier};

pub struct Translator {
    history: History,
    backend: Backend,
}

impl Translator {
    pub fn new(isa: OwnedTargetIsa) -> Translator {
        Translator { history: History::default(), backend: Backend::new(isa, VmContext::LAYOUT) }
    }

    pub fn compile_trampoline(&mut self) -> HostCode {
        self.backend.compile_trampoline()
    }

    /// Compiles `request`, and passes each region to `emit` as soon as it is compiled. Returns `None`
    /// early if `emit` does.
    pub fn translate(
        &mut self,
        request: &CompileRequest,
        mut emit: impl FnMut(CompiledRegion) -> Option<()>,
    ) -> Option<()> {
        self.history.add_request(request);
        let verbose = request.options.listings == Listings::Full;
        let chaining = request.options.passes.contains(Pass::Chaining);
        build_regions(request, &self.history, &mut |entry_points, values| {
            let code = self.backend.compile_region(entry_points, values, chaining, verbose);
            let chained = Passes::from_iter(code.chains.then_some(Pass::Chaining));
            let mut addresses: Vec<Addr> =
                entry_points.iter().flat_map(|entry| &entry.code_dependencies).copied().collect();
            addresses.sort_unstable();
            addresses.dedup();
            let is_written = |address: &mut Addr| self.history.written.contains(*address);
            let self_modified = addresses.extract_if(.., is_written).collect();
            let dependencies =
                addresses.into_iter().map(|address| (address, request.memory[address]));
            emit(CompiledRegion {
                tier: Tier::Optimized,
                entry_points: entry_points.iter().map(|entry| entry.address).collect(),
                code_dependencies: dependencies.collect(),
                self_modified,
                code,
                applied: entry_points
                    .iter()
                    .map(|entry| entry.applied)
                    .fold(chained, Passes::union),
                paths: if verbose { format_region(entry_points, values) } else { String::new() },
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use cranelift_codegen::isa;
    use lc3_frontend::asm::assemble_text;
    use lc3_interp::{Addr, BufferConsole, Config, Machine};

    use super::*;
    use crate::Options;
    use crate::backend::isa::configure_isa;
    use crate::build::request::{CompileReason, ProfileData};
    use crate::tiering::recorder::TraceRecorder;

    /// A loop with a short unpredictable branch. No workload has one in its first regions.
    const RANDOM_BRANCH: &str = "
            .ORIG x3000
    TOSS    ADD R1, R0, R0
            ADD R1, R1, R1
            ADD R0, R0, R1
            ADD R0, R0, #7
            BRn TAILS
            ADD R2, R2, #1
    TAILS   BR TOSS";

    fn read_workload(name: &str) -> String {
        let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/workloads");
        std::fs::read_to_string(format!("{directory}/{name}.asm")).unwrap()
    }

    /// Compiles the first regions of `source` for `isa`, with Cranelift's verifier enabled.
    fn translate(source: &str, isa: &OwnedTargetIsa) -> Vec<CompiledRegion> {
        let assembly = assemble_text(source).unwrap();
        let mut machine = Machine::boot(Config::default(), &assembly.image);
        let mut recorder = TraceRecorder::default();
        machine.run_observed(&mut BufferConsole::default(), 50_000, &mut recorder);
        let request = CompileRequest {
            profile: ProfileData {
                reason: CompileReason::UncompiledCode,
                min_benefit: 1.0 / 128.0,
                traces: vec![Arc::new(recorder.trace)],
                frequent_bailouts: Vec::new(),
                frequent_exits: Vec::new(),
            },
            options: Options { listings: Listings::Full, ..Options::default() },
            edition: machine.config().edition,
            memory: machine.memory,
            ram_range: Addr(0)..Addr::DEVICES,
            breakpoints: Default::default(),
            overwritten: Vec::new(),
            installed: Vec::new(),
        };
        let mut regions = Vec::new();
        Translator::new(isa.clone()).translate(&request, |region| {
            regions.push(region);
            Some(())
        });
        regions
    }

    #[test]
    fn backend_emits_verified_aarch64_code_for_every_pass() {
        let isa = configure_isa(isa::lookup_by_name("aarch64-unknown-linux-gnu").unwrap()).unwrap();
        assert!(isa.flags().enable_verifier());
        let workloads =
            ["fib", "hanoi", "quicksort", "bytecode", "gcd", "divide", "rewrite", "shiftadd"];
        let sources = workloads.into_iter().map(read_workload).chain([RANDOM_BRANCH.to_owned()]);
        let regions: Vec<CompiledRegion> =
            sources.flat_map(|source| translate(&source, &isa)).collect();
        let applied = regions.iter().map(|region| region.applied).fold(Passes::NONE, Passes::union);
        assert_eq!(applied, Passes::ALL.without(Pass::Baseline));
        let trampoline = Translator::new(isa).compile_trampoline();
        for code in regions.iter().map(|region| &region.code).chain([&trampoline]) {
            // Each function starts by saving its frame record: `stp fp, lr, [sp, #-16]!`.
            assert_eq!(code.bytes[..4], 0xA9BF_7BFD_u32.to_le_bytes(), "{}", code.assembly);
        }
    }
}
