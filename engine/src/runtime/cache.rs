//! The code cache: installed regions, and their invalidation.
//!
//! A region is valid only while its code dependencies keep their compile-time values. Those words
//! and the watched words are *write-protected*: their writable run length is zero, so native code
//! never writes them. Every other write is reported to [`CodeCache::invalidate_address`], which
//! removes the regions that depend on the written word. Protection is per word, because programs
//! keep variables and stacks adjacent to their code.

use std::io;
use std::ops::Range;

use lc3_interp::{Addr, DDR, DSR, Instruction, KBDR, KBSR, KEYBOARD_VECTOR, Machine, Memory};
use rustc_hash::FxHashMap;

use super::CompiledRegion;
use super::code_memory::{CodeMemory, HostSupport};
use crate::Tier;
use crate::address_set::AddressSet;

struct InstalledRegion {
    tier: Tier,
    entry_points: Vec<Addr>,
    /// Sorted by address.
    code_dependencies: Vec<(Addr, u16)>,
    self_modified: Vec<Addr>,
}

impl InstalledRegion {
    fn depends_on(&self, address: Addr) -> bool {
        self.code_dependencies.binary_search_by_key(&address, |&(dependency, _)| dependency).is_ok()
    }
}

pub struct CodeCache {
    pub code_memory: CodeMemory,
    regions: Vec<InstalledRegion>,
    /// For each address, its write-protection count.
    protection_counts: Vec<u32>,
    /// The addresses that native code may access.
    ram_range: Range<Addr>,
    /// The code dependencies that have been overwritten since the last compile request.
    pub overwritten: Vec<Addr>,
    /// Every code dependency that has been overwritten.
    pub modified_code: AddressSet,
    /// For each LDR or STR that has accessed a device register, the address of that register.
    pub device_accesses: FxHashMap<Addr, Addr>,
    /// The number of invalidated regions that the statistics do not include yet.
    pub invalidations: u64,
}

impl CodeCache {
    /// Creates an empty cache for code that accesses `ram_range`, with the words at `watchpoints`
    /// write-protected.
    pub fn new(
        mut code_memory: CodeMemory,
        ram_range: Range<Addr>,
        watchpoints: &[Addr],
    ) -> CodeCache {
        let run_lengths = &mut code_memory.run_lengths_mut()[ram_range.start.index()..];
        run_lengths.fill(u8::MAX);
        run_lengths.iter_mut().rev().zip(1..u8::MAX).for_each(|(cell, length)| *cell = length);
        let mut cache = CodeCache {
            code_memory,
            regions: Vec::new(),
            protection_counts: vec![0; Addr::COUNT],
            ram_range,
            overwritten: Vec::new(),
            modified_code: AddressSet::default(),
            device_accesses: FxHashMap::default(),
            invalidations: 0,
        };
        // A store to the keyboard vector can trigger an immediate interrupt for a pending key.
        cache.protect(watchpoints.iter().copied().chain([KEYBOARD_VECTOR]));
        cache
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// Returns true if the word at `address` is a code dependency or is watched.
    pub fn is_protected(&self, address: Addr) -> bool {
        self.code_memory.writable_run_length(address) == 0
    }

    /// Returns true if the `stale` code dependencies indicate a different program, and not only
    /// different constants: more than `max_count` of them are instructions of baseline code, or
    /// there are more than `max_count` and they are the majority.
    pub fn is_other_program(&self, stale: &[Addr], max_count: usize) -> bool {
        let is_instruction = |&&address: &&Addr| {
            let mut regions = self.regions.iter();
            regions.any(|region| region.tier == Tier::Baseline && region.depends_on(address))
        };
        let count_protected = || self.protection_counts.iter().filter(|&&count| count > 0).count();
        stale.len() > max_count
            && (stale.len() > count_protected() / 2
                || stale.iter().filter(is_instruction).count() > max_count)
    }

    /// Returns the entry points of each installed optimized region.
    pub fn list_entry_points(&self) -> Vec<Vec<Addr>> {
        let optimized = self.regions.iter().filter(|region| region.tier == Tier::Optimized);
        optimized.map(|region| region.entry_points.clone()).collect()
    }

    /// Makes baseline code try every optimized entry point again.
    pub fn promote_entry_points(&mut self) {
        let optimized = self.regions.iter().filter(|region| region.tier == Tier::Optimized);
        for &address in optimized.flat_map(|region| &region.entry_points) {
            self.code_memory.promote(address);
        }
    }

    /// Removes the regions that `region` replaces: those of its tier that share one of its entry
    /// points. Returns their number.
    pub fn remove_replaced_regions(&mut self, region: &CompiledRegion) -> u64 {
        let has_code = |&address: &Addr| self.code_memory.has_code(address, region.tier.bit());
        if !region.entry_points.iter().any(has_code) {
            return 0;
        }
        let entry_points: AddressSet = region.entry_points.iter().copied().collect();
        self.remove_regions(|old| {
            old.tier == region.tier
                && old.entry_points.iter().any(|&address| entry_points.contains(address))
        })
    }

    /// Installs `region`, whose dependencies must match memory and whose entry points must have no
    /// code in its tier. An optimized region requires `host`. Returns the cache and the host
    /// address of `region`.
    pub fn install(
        mut self,
        region: &CompiledRegion,
        host: Option<&HostSupport>,
    ) -> io::Result<(CodeCache, usize)> {
        self.protect(region.code_dependencies.iter().map(|&(address, _)| address));
        self.regions.push(InstalledRegion {
            tier: region.tier,
            entry_points: region.entry_points.clone(),
            code_dependencies: region.code_dependencies.clone(),
            self_modified: region.self_modified.clone(),
        });
        let (code_memory, address) = self.code_memory.install(region, host)?;
        Ok((CodeCache { code_memory, ..self }, address))
    }

    /// Removes the regions that depend on the word at `address`, which is being written.
    #[inline]
    pub fn invalidate_address(&mut self, address: Addr) {
        if address < Addr::DEVICES && self.is_protected(address) {
            self.invalidate_protected(address);
        }
    }

    /// Removes the regions that depend on any address in `words`, which are being written.
    pub fn invalidate_range(&mut self, words: Range<usize>) {
        let mut index = words.start;
        while index < words.end {
            let address = Addr(index as u16);
            self.invalidate_address(address);
            index += usize::from(self.code_memory.writable_run_length(address).max(1));
        }
    }

    #[cold]
    fn invalidate_protected(&mut self, address: Addr) {
        if self.protection_counts[address.index()] > 0 {
            let removed_count = self.remove_regions(|region| region.depends_on(address));
            self.invalidations += removed_count;
            if removed_count > 0 {
                self.record_overwritten(address);
            }
        }
    }

    /// Removes the regions that depend on any of the `stale` code dependencies. All of `stale` are
    /// recorded as overwritten, so that the code that replaces those regions depends on none.
    pub fn invalidate_stale(&mut self, stale: &[Addr]) {
        self.invalidations +=
            self.remove_regions(|region| stale.iter().any(|&address| region.depends_on(address)));
        stale.iter().for_each(|&address| self.record_overwritten(address));
    }

    fn record_overwritten(&mut self, address: Addr) {
        self.overwritten.push(address);
        self.modified_code.insert(address);
    }

    /// Removes the regions that may execute the instruction at `address`.
    pub fn remove_regions_executing(&mut self, address: Addr) {
        self.remove_regions(|region| {
            region.depends_on(address) || region.self_modified.contains(&address)
        });
    }

    /// Records the next instruction of `machine`, if it is an LDR or STR that a host call can
    /// perform. The first time, removes its baseline code, so that the new code makes that call.
    /// Returns the number of regions removed.
    pub fn record_device_access(&mut self, machine: &Machine) -> u64 {
        let pc = machine.cpu.pc;
        let (base, offset, registers): (_, _, &[Addr]) =
            match Instruction::decode(machine.memory[pc]) {
                Instruction::Ldr { base, offset, .. } => (base, offset, &[KBSR, KBDR, DSR]),
                Instruction::Str { base, offset, .. } => (base, offset, &[DDR]),
                _ => return 0,
            };
        let address = Addr(machine.cpu[base]).offset(offset);
        if !registers.contains(&address) || self.device_accesses.insert(pc, address).is_some() {
            return 0;
        }
        self.remove_regions(|region| region.tier == Tier::Baseline && region.depends_on(pc))
    }

    /// Returns the code dependencies whose values differ in `memory`.
    pub fn find_stale_dependencies(&self, memory: &Memory) -> Vec<Addr> {
        let mut addresses: Vec<Addr> = self
            .regions
            .iter()
            .flat_map(|region| find_stale(&region.code_dependencies, memory))
            .collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    fn remove_regions(&mut self, should_remove: impl Fn(&InstalledRegion) -> bool) -> u64 {
        let removed: Vec<InstalledRegion> =
            self.regions.extract_if(.., |region| should_remove(region)).collect();
        for region in &removed {
            region
                .entry_points
                .iter()
                .for_each(|&entry_point| self.code_memory.remove(region.tier, entry_point));
            self.unprotect(region.code_dependencies.iter().map(|&(address, _)| address));
        }
        removed.len() as u64
    }

    /// Increments the write-protection count of each of `addresses`.
    pub fn protect(&mut self, addresses: impl Iterator<Item = Addr>) {
        let changed = addresses.filter(|&address| {
            let count = &mut self.protection_counts[address.index()];
            *count += 1;
            *count == 1
        });
        let changed = changed.collect();
        self.update_run_lengths(changed);
    }

    /// Decrements the write-protection count of each of `addresses`.
    pub fn unprotect(&mut self, addresses: impl Iterator<Item = Addr>) {
        let changed = addresses.filter(|address| {
            let count = &mut self.protection_counts[address.index()];
            *count = count.checked_sub(1).expect("the address is write-protected");
            *count == 0
        });
        let changed = changed.collect();
        self.update_run_lengths(changed);
    }

    /// Recomputes the writable run lengths at and below each `changed` address, stopping at the
    /// first entry that is already correct.
    fn update_run_lengths(&mut self, mut changed: Vec<Addr>) {
        changed.retain(|address| self.ram_range.contains(address));
        changed.sort_unstable();
        for &top in changed.iter().rev() {
            let mut run_length = self.code_memory.writable_run_length(top.next());
            for address in (self.ram_range.start.0..=top.0).rev().map(Addr) {
                run_length = if self.protection_counts[address.index()] > 0 {
                    0
                } else {
                    run_length.saturating_add(1)
                };
                if run_length == self.code_memory.writable_run_length(address) {
                    break;
                }
                self.code_memory.run_lengths_mut()[address.index()] = run_length;
            }
        }
    }
}

/// Returns the addresses in `dependencies` whose values differ in `memory`.
pub fn find_stale<'a>(
    dependencies: &'a [(Addr, u16)],
    memory: &'a Memory,
) -> impl Iterator<Item = Addr> + 'a {
    dependencies
        .iter()
        .filter(|&&(address, word)| memory[address] != word)
        .map(|&(address, _)| address)
}
