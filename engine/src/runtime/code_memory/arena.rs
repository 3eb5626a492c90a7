//! The mappings that hold native code.

use std::io;
use std::mem::ManuallyDrop;

use cranelift_jit::{BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule};
use cranelift_module::{Module, ModuleError, ModuleResult};
use memmap2::{Mmap, MmapMut};
use wasmtime_internal_jit_icache_coherence as icache;

use super::HostSupport;
use crate::backend::HostCode;

/// The alignment of a region in bytes: one cache line.
const ALIGNMENT: usize = 64;

/// Returns the number of bytes that `code` occupies in an arena.
pub fn get_aligned_size(code: &HostCode) -> usize {
    code.bytes.len().next_multiple_of(ALIGNMENT)
}

/// An arena that Cranelift's JIT module manages.
pub struct OptimizedArena {
    module: ManuallyDrop<JITModule>,
    free_bytes: usize,
}

impl OptimizedArena {
    /// Creates an arena with space for the trampoline of `host` and `region_bytes` more.
    pub fn new(region_bytes: usize, host: &HostSupport) -> io::Result<OptimizedArena> {
        let arena = Arena::new(region_bytes, &host.trampoline)?;
        let free_bytes = arena.free_bytes();
        let libcall_names = cranelift_module::default_libcall_names();
        let mut builder = JITBuilder::with_isa(host.isa.clone(), libcall_names);
        builder.memory_provider(Box::new(arena));
        Ok(OptimizedArena { module: ManuallyDrop::new(JITModule::new(builder)), free_bytes })
    }

    pub fn free_bytes(&self) -> usize {
        self.free_bytes
    }

    /// Copies `code` into the arena and makes it executable. Returns its host address.
    pub fn define_function(&mut self, code: &HostCode) -> io::Result<usize> {
        let signature = self.module.make_signature();
        let id = self.module.declare_anonymous_function(&signature).map_err(io::Error::other)?;
        self.module
            .define_function_bytes(id, ALIGNMENT as u64, &code.bytes, &[])
            .map_err(io::Error::other)?;
        self.module.finalize_definitions().map_err(io::Error::other)?;
        self.free_bytes -= get_aligned_size(code);
        Ok(self.module.get_finalized_function(id) as usize)
    }
}

impl Drop for OptimizedArena {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. No native code is running, since `enter` borrows
        // the `CodeMemory` that owns `self`, and only it holds pointers to that code.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

/// A bump allocator over one mapping, which is either writable or executable.
pub struct Arena {
    writable: Option<MmapMut>,
    executable: Option<Mmap>,
    capacity: usize,
    used: usize,
    /// The number of leading bytes for which the instruction cache has been flushed.
    flushed: usize,
}

impl Arena {
    /// Creates an arena with space for `entry_function` and `region_bytes` more.
    pub fn new(region_bytes: usize, entry_function: &HostCode) -> io::Result<Arena> {
        #[cfg(target_os = "macos")]
        super::hardened_runtime::check_unsigned_code_is_allowed()?;
        let capacity = region_bytes.saturating_add(get_aligned_size(entry_function));
        let writable = Some(MmapMut::map_anon(capacity)?);
        Ok(Arena { writable, executable: None, capacity, used: 0, flushed: 0 })
    }

    pub fn free_bytes(&self) -> usize {
        self.capacity - self.used
    }

    /// Makes the arena writable, and returns its next `size` bytes.
    fn reserve(&mut self, size: usize) -> io::Result<&mut [u8]> {
        if let Some(executable) = self.executable.take() {
            self.writable = Some(executable.make_mut()?);
        }
        let range = self.used..self.used + size.next_multiple_of(ALIGNMENT);
        let bytes = self.writable.as_mut().and_then(|map| map.get_mut(range.clone()));
        let bytes = bytes.ok_or(io::ErrorKind::OutOfMemory)?;
        self.used = range.end;
        Ok(&mut bytes[..size])
    }

    /// Copies `code` into the arena, which is left writable. Returns its host address.
    pub fn append(&mut self, code: &HostCode) -> io::Result<usize> {
        let bytes = self.reserve(code.bytes.len())?;
        bytes.copy_from_slice(&code.bytes);
        Ok(bytes.as_ptr() as usize)
    }

    /// Makes the arena executable, and flushes the instruction cache for the code that is new.
    pub fn make_executable(&mut self) -> io::Result<()> {
        let Some(writable) = self.writable.take() else { return Ok(()) };
        let new_code = &writable[std::mem::replace(&mut self.flushed, self.used)..self.used];
        // SAFETY: `new_code` is a slice of the mapping.
        unsafe { icache::clear_cache(new_code.as_ptr().cast(), new_code.len()) }
            .map_err(|error| io::Error::other(error.to_string()))?;
        self.executable = Some(writable.make_exec()?);
        icache::pipeline_flush_mt().map_err(|error| io::Error::other(error.to_string()))
    }
}

impl JITMemoryProvider for Arena {
    fn allocate(&mut self, size: usize, _: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        Ok(self.reserve(size)?.as_mut_ptr())
    }

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        self.make_executable().map_err(|err| ModuleError::Allocation { err })
    }

    unsafe fn free_memory(&mut self) {
        (self.writable, self.executable) = (None, None);
    }
}
