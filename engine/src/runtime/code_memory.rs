//! Executable memory and the entry into native code. This is the only module with unsafe code.
//!
//! [`CodeMemory`] owns an arena for each tier and the entry tables, so no code pointer outlives its
//! code. An arena is writable or executable, never both. Code is trusted to come from
//! [`crate::backend`] or [`crate::baseline`]: it accesses only the [`VmContext`] and the guest's
//! registers and memory, calls only other such code and the host functions, and returns when its
//! budget is exhausted.

#![allow(unsafe_code)]

mod arena;
#[cfg(any(target_os = "macos", test))]
mod hardened_runtime;

use std::io;

use cranelift_codegen::isa::OwnedTargetIsa;
use lc3_interp::{Addr, Conditions};
use strum::VariantArray;

use self::arena::{Arena, OptimizedArena, get_aligned_size};
use super::CompiledRegion;
use super::context::{NativeCounters, VmContext, get_last_result};
use super::host_calls::{CallContext, HOST_FUNCTIONS};
use crate::backend::isa::extern_native;
use crate::backend::{HostCode, MAX_DISPLACEMENT};
use crate::baseline::PREFER_OPTIMIZED;
use crate::ir::values::Slot;
use crate::{ExitCause, Tier, baseline};

/// A function that takes a region's arguments and then its address, and calls that region.
type Trampoline = extern_native!(unsafe fn(*mut VmContext, *mut u16, i64, usize, usize) -> i64);

/// The signature of [`baseline::assemble_driver`]'s function.
type Driver = extern_native!(unsafe fn(*mut VmContext, *mut u16, i64, usize, *mut u16) -> i64);

/// The result of one call into native code.
pub struct NativeExit {
    /// The tier that was entered. Baseline code may also have called optimized code.
    pub tier: Tier,
    pub instructions: u64,
    pub cause: ExitCause,
}

/// What the installation of optimized code requires from the optimizing compiler.
pub struct HostSupport {
    pub isa: OwnedTargetIsa,
    pub trampoline: HostCode,
}

pub struct CodeMemory {
    context: Box<VmContext>,
    arena_bytes: usize,
    chaining: bool,
    /// The arena of each tier. It is created for the tier's first region.
    baseline: Option<Arena>,
    optimized: Option<OptimizedArena>,
    /// The host address of the driver, which is in the baseline arena.
    driver: usize,
}

impl CodeMemory {
    /// Creates a code memory with `arena_bytes` for each tier. Unless `chaining` is true, baseline
    /// code does not call optimized code.
    pub fn new(arena_bytes: usize, chaining: bool) -> CodeMemory {
        // SAFETY: `VmContext` consists of integers, so all zeros is a valid value.
        let mut context = unsafe { Box::<VmContext>::new_zeroed().assume_init() };
        context.host_functions = HOST_FUNCTIONS.map(|function| function as usize);
        CodeMemory { context, arena_bytes, chaining, baseline: None, optimized: None, driver: 0 }
    }

    pub fn has_capacity_for(&self, region: &CompiledRegion) -> bool {
        let free_bytes = match region.tier {
            Tier::Baseline => self.baseline.as_ref().map(Arena::free_bytes),
            Tier::Optimized => self.optimized.as_ref().map(OptimizedArena::free_bytes),
        };
        get_aligned_size(&region.code) <= free_bytes.unwrap_or(self.arena_bytes)
    }

    /// Installs `region`; an optimized one requires `host`. Returns `self` and the host address. On
    /// an error, `self` is dropped, because an arena may no longer be executable.
    pub fn install(
        mut self,
        region: &CompiledRegion,
        host: Option<&HostSupport>,
    ) -> io::Result<(CodeMemory, usize)> {
        let address = match region.tier {
            Tier::Baseline => self.install_baseline(region)?,
            Tier::Optimized => {
                self.install_optimized(region, host.expect("`Ready` precedes optimized code"))?
            }
        };
        for &entry_point in &region.entry_points {
            self.context.entry_tiers[entry_point.index()] |= region.tier.bit();
            if region.tier == Tier::Optimized {
                self.promote(entry_point);
            }
        }
        Ok((self, address))
    }

    /// Sends baseline code to the optimized code for `address`, if there is any, until the driver
    /// demotes that address.
    pub fn promote(&mut self, address: Addr) {
        if self.has_code(address, Tier::Optimized.bit()) {
            self.context.block_costs[address.index()] |= PREFER_OPTIMIZED;
        }
    }

    fn install_baseline(&mut self, region: &CompiledRegion) -> io::Result<usize> {
        let arena = match &mut self.baseline {
            Some(arena) => arena,
            None => {
                let driver = baseline::assemble_driver(VmContext::LAYOUT, self.chaining);
                let mut arena = Arena::new(self.arena_bytes, &driver)?;
                self.driver = arena.append(&driver)?;
                self.baseline.insert(arena)
            }
        };
        let address = arena.append(&region.code)?;
        arena.make_executable()?;
        for (entry_point, block) in region.entry_points.iter().zip(&region.code.blocks) {
            self.context.baseline_code[entry_point.index()] = address + block.offset;
            let cost = &mut self.context.block_costs[entry_point.index()];
            *cost = *cost & PREFER_OPTIMIZED | u32::from(block.length);
        }
        Ok(address)
    }

    fn install_optimized(
        &mut self,
        region: &CompiledRegion,
        host: &HostSupport,
    ) -> io::Result<usize> {
        let arena = match &mut self.optimized {
            Some(arena) => arena,
            None => {
                let mut arena = OptimizedArena::new(self.arena_bytes, host)?;
                self.context.trampoline = arena.define_function(&host.trampoline)?;
                self.optimized.insert(arena)
            }
        };
        let address = arena.define_function(&region.code)?;
        for (entry_index, entry_point) in (0..=u8::MAX).zip(&region.entry_points) {
            self.context.code[entry_point.index()] = address;
            self.context.entry_indices[entry_point.index()] = entry_index;
        }
        Ok(address)
    }

    /// Removes the code of `tier` for `entry_point`.
    pub fn remove(&mut self, tier: Tier, entry_point: Addr) {
        self.context.entry_tiers[entry_point.index()] &= !tier.bit();
        match tier {
            Tier::Baseline => self.context.baseline_code[entry_point.index()] = 0,
            Tier::Optimized => {
                self.context.code[entry_point.index()] = 0;
                self.context.block_costs[entry_point.index()] &= !PREFER_OPTIMIZED;
            }
        }
    }

    /// Returns true if `address` is an entry point in any tier of the mask `tiers`.
    #[inline]
    pub fn has_code(&self, address: Addr, tiers: u8) -> bool {
        self.context.entry_tiers[address.index()] & tiers != 0
    }

    /// Returns the counters of native code, and resets them.
    #[inline]
    pub fn take_counters(&mut self) -> NativeCounters {
        std::mem::take(&mut self.context.counters)
    }

    /// Returns the number of consecutive words from `address` that native code may write.
    #[inline]
    pub fn writable_run_length(&self, address: Addr) -> u8 {
        self.context.writable_run_length(address)
    }

    /// Returns the writable run length of each address below the device page. No run may reach
    /// that page.
    pub fn run_lengths_mut(&mut self) -> &mut [u8] {
        &mut self.context.writable_run_lengths[MAX_DISPLACEMENT..][..Addr::DEVICES.index()]
    }

    /// Runs at most `budget` instructions on `host` natively, starting in the best tier of the
    /// mask `tiers`. A bailout that leaves less than `yield_budget` does not continue in baseline
    /// code. Returns `None` if there is no code for the PC, or unless exactly one condition code is
    /// set.
    #[inline(always)]
    pub fn enter(
        &mut self,
        host: &mut CallContext,
        tiers: u8,
        budget: u64,
        yield_budget: u64,
    ) -> Option<NativeExit> {
        assert!(budget < PREFER_OPTIMIZED.into(), "the budget {budget} is too large");
        host.budget_end = host.machine.instructions + budget;
        let (cpu, context) = (&mut host.machine.cpu, &mut *self.context);
        let (pc, memory) = (cpu.pc.index(), host.machine.memory.words_mut().as_mut_ptr());
        let tiers = tiers & context.entry_tiers[pc];
        if tiers == 0 {
            return None;
        }
        context.slots[Slot::RESULT.0] = get_last_result(cpu.psr.conditions)?.into();
        let tier = if tiers == Tier::Baseline.bit() { Tier::Baseline } else { Tier::Optimized };
        let remaining_budget = match tier {
            Tier::Baseline => {
                context.yield_budget = yield_budget;
                let registers = cpu.regs.as_mut_ptr();
                context.call_context = std::ptr::from_mut(host).expose_provenance();
                // SAFETY: `entry_tiers` has the baseline bit, so `install_baseline` has made the
                // driver and the block executable, and `self` still owns the arenas. Native code
                // accesses only the context, the eight `registers` and the 65,536 words at
                // `memory`, all of which are borrowed exclusively for the call. It passes `host` only
                // to the host functions, which do not unwind.
                unsafe {
                    let driver = std::mem::transmute::<usize, Driver>(self.driver);
                    driver(context, memory, budget.cast_signed(), pc, registers)
                }
            }
            Tier::Optimized => {
                context.slots[..Slot::RESULT.0].copy_from_slice(&cpu.regs.map(u32::from));
                context.exit_cause = ExitCause::Jump as u32;
                let (code, entry_index) = (context.code[pc], context.entry_indices[pc].into());
                // SAFETY: `entry_tiers` has the optimized bit, so `install_optimized` has made the
                // trampoline and `code` executable, and `self` still owns the arena. Native code
                // accesses only the context and the 65,536 words at `memory`, and both are borrowed
                // exclusively for the call.
                let remaining_budget = unsafe {
                    let trampoline = std::mem::transmute::<usize, Trampoline>(context.trampoline);
                    trampoline(context, memory, budget.cast_signed(), entry_index, code)
                };
                cpu.regs = std::array::from_fn(|index| context.slots[index] as u16);
                remaining_budget
            }
        };
        let cpu = &mut host.machine.cpu;
        cpu.psr.conditions = Conditions::of(context.slots[Slot::RESULT.0] as u16);
        cpu.pc = Addr(context.pc as u16);
        let instructions = budget - remaining_budget.cast_unsigned();
        host.machine.instructions = host.budget_end - remaining_budget.cast_unsigned();
        let cause = ExitCause::VARIANTS[context.exit_cause as usize];
        Some(NativeExit { tier, instructions, cause })
    }
}
